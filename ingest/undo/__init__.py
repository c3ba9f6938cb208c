"""Taking back what was loaded: unloading files, and forgetting accounts."""
