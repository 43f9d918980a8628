"""The local pages on which a person answers."""
