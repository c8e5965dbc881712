"""The measurements of scripts/bench-learning, a module for each, and the clips that they play."""
