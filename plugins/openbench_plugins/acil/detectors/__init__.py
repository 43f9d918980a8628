"""The paper's thirteen detectors, and the other sound ones of pytorch-ood."""
