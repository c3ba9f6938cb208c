"""The pages. Each module has one function, `show`."""
