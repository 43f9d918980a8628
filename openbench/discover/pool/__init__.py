"""Finding every class of a folder with the fewest labels."""
