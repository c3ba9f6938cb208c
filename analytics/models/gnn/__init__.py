"""Graph neural networks on prebuilt sparse matrices."""
