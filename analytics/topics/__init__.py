"""Topics: the events, claims and subjects that posts are about, however they are worded."""
