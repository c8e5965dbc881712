"""The modules of scripts/bench-homes."""
