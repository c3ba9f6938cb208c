"""From files to the graph: readers, one record model, and the loader."""
