"""Labels pictures with a large detector, which sees each one as it is and mirrored."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from . import LABELS
from .boxes import CERTAIN, DISTRACTOR, DOUBTFUL, UNUSED, pairwise_iou, take_rows
from .checkpoint import save
from .evaluate import Detector
from .folders import find_pictures, read_picture, resize
from .label_onnx import label_picture

DEFAULT_DETECTOR = "facebook/detr-resnet-50"

SIDE = 512
PICTURES_PER_SAVE = 2048
CERTAIN_SCORE = 0.85
DOUBTFUL_SCORE = 0.25
SAME_OBJECT_IOU = 0.6
# Vans and pickups are either, so these make a car doubtful and never certain.
CAR_LIKE = ("truck", "bus")
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def label_pictures(root: Path, cache: Path, name: str, device: torch.device) -> dict[str, Any]:
    """Rows of boxes by relative path. Only pictures that `cache` lacks are labelled."""
    labels: dict[str, Any] = torch.load(cache) if cache.exists() else {}
    missing = [path for path in find_pictures(root) if str(path.relative_to(root)) not in labels]
    if not missing:
        return labels
    detector = Detector(Path(name)) if name.endswith(".onnx") else _load_detector(name, device)
    for start in range(0, len(missing), PICTURES_PER_SAVE):
        paths = missing[start : start + PICTURES_PER_SAVE]
        for path, rows in zip(paths, _label_paths(detector, paths, device)):
            labels[str(path.relative_to(root))] = rows[rows[:, -1] != UNUSED].tolist()
        save(labels, cache)
        print(f"labelled {start + len(paths)} of {len(missing)} pictures", flush=True)
    return labels


def _label_paths(detector: Any, paths: list[Path], device: torch.device) -> list[Tensor]:
    if isinstance(detector, Detector):
        return [label_picture(detector, path) for path in paths]
    with ThreadPoolExecutor() as pool:
        pictures = torch.stack(list(pool.map(_read_square, paths)))
    batches = pictures.split(32 if device.type == "cuda" else 1)
    return list(torch.cat([_label_batch(detector, batch.to(device)) for batch in batches]).cpu())


def _read_square(path: Path) -> Tensor:
    return resize(read_picture(path), SIDE, SIDE)


def _load_detector(name: str, device: torch.device) -> Any:
    # The import takes seconds, and a resumed run does not need it.
    from transformers import DetrForObjectDetection

    detector = DetrForObjectDetection.from_pretrained(name)
    dtype = torch.float16 if device.type == "cuda" else torch.float32
    return detector.to(device, dtype).eval()


@torch.no_grad()
def _label_batch(detector: Any, pictures: Tensor) -> Tensor:
    rgb = pictures.flip(3) / 255
    rgb = (rgb - rgb.new_tensor(IMAGENET_MEAN)) / rgb.new_tensor(IMAGENET_DEVIATION)
    rgb = torch.cat([rgb, rgb.flip(2)]).permute(0, 3, 1, 2)
    answer = detector(pixel_values=rgb.to(detector.dtype))

    centre, size = answer.pred_boxes.float().split(2, -1)
    centre[len(pictures) :, :, 0] = 1 - centre[len(pictures) :, :, 0]
    boxes = torch.cat([centre - size / 2, centre + size / 2], -1).clamp(0, 1)

    column = {name: int(index) for index, name in detector.config.id2label.items()}
    chances = answer.logits.float().softmax(-1)
    scores = chances[..., [column[name] for name in LABELS]]
    car_like = chances[..., [column[name] for name in CAR_LIKE]].sum(-1).clamp(max=0.5)
    car = LABELS.index("car")
    scores[..., car] = torch.maximum(scores[..., car], car_like)
    # One more score, the best of any class, marks distractors. DETR's last is "no object".
    chances[..., [column[name] for name in CAR_LIKE]] = 0
    scores = torch.cat([scores, chances[..., :-1].amax(-1, keepdim=True)], -1)
    return merge_views(*boxes.chunk(2), *scores.chunk(2))


def merge_views(boxes: Tensor, others: Tensor, scores: Tensor, other_scores: Tensor) -> Tensor:
    """One table a picture, in which a box is certain only if both views agree on it."""
    boxes, scores = torch.cat([boxes, others], 1), torch.cat([scores, other_scores], 1)
    score, label = scores.max(-1)
    view = torch.arange(boxes.shape[1], device=boxes.device) >= others.shape[1]
    same_object = pairwise_iou(boxes, boxes) > SAME_OBJECT_IOU
    agrees = same_object & (label[:, :, None] == label[:, None]) & (view[:, None] != view)
    support, partner = (agrees * score[:, None]).max(-1)
    mean = torch.where(support[..., None] > 0.5, (boxes + take_rows(boxes, partner)) / 2, boxes)
    agreed = (score + support) / 2

    rank = agreed.argsort(1, descending=True).argsort(1)
    repeated = (same_object & (rank[:, None] < rank[:, :, None])).any(-1)
    state = torch.where(agreed >= CERTAIN_SCORE, CERTAIN, DOUBTFUL)
    state = state.masked_fill(label == len(LABELS), DISTRACTOR)
    state = state.masked_fill(repeated | (agreed < DOUBTFUL_SCORE), UNUSED)
    return torch.cat([mean, torch.stack([label, state], -1)], -1)
