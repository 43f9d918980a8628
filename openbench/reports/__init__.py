"""What is derived from records."""
