"""Planning runs, carrying them out and keeping their records."""
