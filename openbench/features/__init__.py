"""Embedding, and the caches that let each image be embedded once."""
