"""The measurement behind scripts/bench-counting."""
