from analytics.text.usage import words_and_phrases as read  # noqa: F401
