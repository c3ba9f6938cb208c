"""What is known of particular sites."""

# Their links are pages like any other, but they are no site.
SHORTENERS = frozenset({"t.co"})
