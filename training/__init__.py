"""Trains a teacher network. docs/teacher-model.md describes it."""

LABELS = ("person", "car", "dog", "cat")
PAD_VALUE = 114
STRIDES = (8, 16, 32)
