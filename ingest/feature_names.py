"""What the names of an account's own features tell: which are parts of one embedding, and which are MGTAB's."""

import re
from collections import Counter
from collections.abc import Sequence

MAX_SEPARATE = 128  # a longer series of numbered columns is an embedding, which models read as one vector
MGTAB_PROPERTIES = (
    "profile_use_background_image",
    "default_profile",
    "verified",
    "followers_count",
    "default_profile_image",
    "listed_count",
    "statuses_count",
    "friends_count",
    "geo_enabled",
    "favourites_count",
    "created_at",
    "screen_name_length",
    "name_length",
    "description_length",
    "followers_friends_ratio",
    "default_profile_background_color",
    "default_profile_sidebar_fill_color",
    "default_profile_sidebar_border_color",
    "has_url",
    "profile_background_image_url",
)


def of_mgtab(width: int) -> list[str]:
    """The first `width` names of the columns of MGTAB's features.pt: its scaled properties, then its text vector."""
    names = (*MGTAB_PROPERTIES, *(f"text_{number}" for number in range(width)))
    return [f"mgtab_{name}" for name in names[:width]]


def subjects(names: Sequence[str]) -> list[str]:
    """For each column, the name of its embedding, such as `tweets_*`, or else its own name."""
    series = [re.sub(r"\d+$", "*", name) for name in names]
    sizes = Counter(series)
    return [each if sizes[each] > MAX_SEPARATE else name for name, each in zip(names, series, strict=True)]


def separate(names: Sequence[str]) -> list[str]:
    """The names that are no part of an embedding."""
    return [name for name, subject in zip(names, subjects(names), strict=True) if name == subject]
