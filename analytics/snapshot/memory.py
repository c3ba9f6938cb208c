"""Gives freed memory back to the system."""

import pyarrow as pa


def release_memory() -> None:
    """Arrow's allocator and the C library's both keep freed memory, which the other and large arrays can't reuse."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
