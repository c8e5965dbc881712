"""The code that trains the teacher, on drawn pictures. Nothing here downloads a model."""

import sys
from pathlib import Path

import pytest

for package in ("torch", "cv2", "timm", "onnx", "openvino"):
    pytest.importorskip(package, reason="needs the packages in training/requirements.txt")
sys.path.insert(0, str(Path(__file__).parents[2]))

import cv2  # noqa: E402
import torch  # noqa: E402

from training import batches, boxes, crops, dataset, evaluate, export, fit, folders  # noqa: E402
from training import label, loss, network  # noqa: E402
from training.backbone import DEFAULT_BACKBONE  # noqa: E402

CPU = torch.device("cpu")


@pytest.fixture
def data(tmp_path):
    """A black picture, and one with a white ellipse that is labelled as a person."""
    torch.manual_seed(0)
    pixels = torch.zeros(240, 320, 3, dtype=torch.uint8).numpy()
    cv2.imwrite(str(tmp_path / "empty.png"), pixels)
    cv2.ellipse(pixels, (120, 120), (40, 60), 0, 0, 360, (255, 255, 255), -1)
    cv2.imwrite(str(tmp_path / "one.png"), pixels)
    (tmp_path / "one.txt").write_text("0 0.375 0.5 0.25 0.5\n")
    return dataset.load_dataset(tmp_path, {"empty.png": [], "one.png": []}, tmp_path / "pixels.bin")


def test_boxes_follow_their_subjects_into_crops(data):
    pixels, tables = crops.cut_crops(data, 64, 160, 192)
    checked = 0
    for crop, box in zip(pixels, tables[:, 0]):
        if box[boxes.STATE] and box[:2].min() > 0 and box[2] < 192 and box[3] < 160:
            y, x = (crop[0] > 0.5).nonzero().T
            drawn = torch.stack([x.min(), y.min(), x.max() + 1, y.max() + 1])
            assert boxes.iou(drawn, box) > 0.7
            checked += 1
    assert checked >= 5


def test_a_box_is_certain_only_if_both_views_find_it():
    found = torch.tensor([[[0.1, 0.1, 0.3, 0.5], [0.6, 0.1, 0.9, 0.5]]])
    scores, mirrored = torch.tensor([[[0.99], [0.99]]]), torch.tensor([[[0.95], [0.01]]])
    rows = label.merge_views(found, found, scores, mirrored)[0]
    rows = rows[rows[:, boxes.STATE] != boxes.UNUSED]
    assert rows[rows[:, 0].argsort(), boxes.STATE].tolist() == [boxes.CERTAIN, boxes.DOUBTFUL]


def test_crops_are_aimed_at_a_distractor_which_counts_as_background(data):
    data.boxes[1, 0, boxes.STATE] = boxes.DISTRACTOR
    _, tables = crops.cut_crops(data, 256, 320, 320)
    # Only an aimed crop makes it this small.
    assert (boxes.sides(tables[:, 0]).amax(1) < 60)[tables[:, 0, boxes.STATE] != 0].any()

    grid = network.cells(320, 320, CPU)
    rows = torch.zeros(len(tables), len(grid), network.ROW_SIZE)
    _, quality, counted = loss.assign(network.decode_boxes(rows, grid), rows[..., 4], tables, grid)
    assert counted.all() and not quality.any()


def test_a_doubtful_box_is_neither_wanted_nor_punished():
    grid = network.cells(64, 64, CPU)
    rows = torch.zeros(1, len(grid), network.ROW_SIZE)
    table = torch.tensor([[[0, 0, 32, 64, 0, boxes.DOUBTFUL]]]).float()
    _, quality, counted = loss.assign(network.decode_boxes(rows, grid), rows[..., 4], table, grid)
    assert not quality.any()
    assert torch.equal(counted[0], (grid[:, 0] + 0.5) * grid[:, 2] > 32)


@pytest.mark.parametrize("line", ["0 0.5 0.5", "9 0.5 0.5 0.1 0.1", "person 0.5 0.5 0.1 0.1"])
def test_a_bad_label_file_is_named(tmp_path, line):
    (tmp_path / "a.txt").write_text(line)
    with pytest.raises(folders.InputError, match="a.txt"):
        folders.read_published_boxes(tmp_path / "a.jpg")


def test_training_resumes_and_exports_the_yolox_layout(data, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_PIXELS", 140_000)
    checkpoint, model = tmp_path / "checkpoint.pt", tmp_path / "teacher.onnx"
    first, second = (fit.Trainer(network.Network(DEFAULT_BACKBONE), CPU, False) for _ in range(2))
    first.run(data, 0, 0.01, checkpoint)
    second.run(data, 0, first.seconds + 0.001, checkpoint)
    assert second.steps == first.steps + 1

    export.export(checkpoint, DEFAULT_BACKBONE, model)
    assert model.stat().st_size < 4_000_000
    rows = evaluate.Detector(model).model(torch.zeros(1, 3, 96, 224).numpy())[0]
    assert rows.shape == (1, 12 * 28 + 6 * 14 + 3 * 7, 9)
    assert 0 <= rows[..., 4:].min() and rows[..., 4:].max() <= 1
