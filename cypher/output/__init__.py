"""What users read: progress, and tables for terminals and spreadsheets."""
