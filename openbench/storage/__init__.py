"""Where state lives, and how it is named and written."""
