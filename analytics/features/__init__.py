"""What is computed for each account from its profile and its posts."""
