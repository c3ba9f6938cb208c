"""Splits, scores, and comparing models on them."""
