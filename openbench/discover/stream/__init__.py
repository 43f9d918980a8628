"""A stream method at work on images as they arrive."""
