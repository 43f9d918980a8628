"""The pool track: finding every class with few labels."""
