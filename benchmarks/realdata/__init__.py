"""The parts of real.py: the data sets, a workspace that loads them, and the functions that score them."""
