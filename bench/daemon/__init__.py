"""The measurements behind scripts/bench-daemon."""
