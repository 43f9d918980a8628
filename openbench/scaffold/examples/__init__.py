"""What `openbench new` copies. Each class is renamed after the new plugin."""
