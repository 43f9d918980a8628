"""Dataset sources, image decoding and splits."""
