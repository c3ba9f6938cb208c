"""Readers of the X personal archive, and of other platforms than X and Bluesky."""

from ingest.readers.other_platforms import mastodon, mastodon_archive, reddit, telegram_desktop, telethon, x_archive

READERS = (x_archive, mastodon, mastodon_archive, telegram_desktop, telethon, reddit)
