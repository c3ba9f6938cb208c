"""Single values: ids, dates, mentions, hashtags and links."""
