"""Labels the pictures, trains the network and writes it. Run it again to resume."""

import argparse
import sys
from pathlib import Path

import torch

from .backbone import DEFAULT_BACKBONE
from .dataset import load_dataset
from .export import export
from .fit import Trainer
from .folders import InputError
from .label import DEFAULT_DETECTOR, label_pictures
from .network import Network


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/train-teacher", description=__doc__)
    add = parser.add_argument
    add("pictures", type=Path, help="a folder with one folder for each set of pictures")
    add("work", type=Path, help="a folder for the labels, the checkpoint and teacher.onnx")
    add("--minutes", type=float, default=20, help="training time, over all runs (default 20)")
    add("--backbone", default=DEFAULT_BACKBONE, help="a MobileNetV4-Conv-Small on Hugging Face")
    add("--detector", default=DEFAULT_DETECTOR, help="a DETR on Hugging Face, or a YOLOX .onnx")
    add("--device", default="cuda" if torch.cuda.is_available() else "cpu", help="cuda or cpu")
    add("--workers", type=int, default=1, help="processes that cut crops (default 1)")
    add("--bfloat16", action="store_true", help="twice as fast on a device that has it")
    add("--label-only", action="store_true", help="stop after labelling")
    arguments = parser.parse_args()
    if not arguments.minutes > 0:
        parser.error("--minutes must be above 0")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    pictures, work, device = arguments.pictures, arguments.work, torch.device(arguments.device)
    work.mkdir(parents=True, exist_ok=True)
    labels = label_pictures(pictures, work / "labels.pt", arguments.detector, device)
    if arguments.label_only:
        return
    checkpoint = work / "checkpoint.pt"
    network = Network(arguments.backbone, pretrained=not checkpoint.exists())
    data = load_dataset(pictures, labels, work / "pixels.bin")
    trainer = Trainer(network, device, arguments.bfloat16)
    trainer.run(data, arguments.workers, arguments.minutes * 60, checkpoint)
    export(checkpoint, arguments.backbone, work / "teacher.onnx")
    print(f"wrote {work / 'teacher.onnx'}")


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(f"train-teacher: {error}")
