"""What clusters and rings have in common: a profile, and a mix of labels and predictions."""
