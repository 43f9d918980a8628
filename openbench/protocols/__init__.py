"""The loops that own the ground truth, with their metrics and oracles."""
