"""New plugins, from examples that work."""
