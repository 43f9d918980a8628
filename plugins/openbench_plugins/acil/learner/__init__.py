"""The classifier that grows with the classes found."""
