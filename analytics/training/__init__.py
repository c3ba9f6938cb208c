"""Fits and saves models, scores other data with them, and explains their predictions."""
