"""Drivers: the accounts whose posts reached most other accounts."""
