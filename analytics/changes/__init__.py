"""Changes: the topics by period and by group, what rose and fell, and what is new since the last report."""
