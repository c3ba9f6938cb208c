"""Gives freed memory back to the system."""

import pyarrow as pa


def release_memory() -> None:
    """Arrow and the C library each keep what was freed. Neither uses the other's, and a large array uses none."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
