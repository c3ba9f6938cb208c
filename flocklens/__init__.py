"""Flocklens as a library."""
