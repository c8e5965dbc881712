"""The tables of scripts/bench, a module for each, with the peers and the clips that they time."""
