"""Saves state so that an interruption leaves either the old file or the new."""

from pathlib import Path

import torch


def save(state: object, path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)
