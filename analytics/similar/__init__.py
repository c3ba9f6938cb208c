"""More like these: ranks all accounts by how much they resemble a few examples."""

from cypher.errors import Remedy

FROM_ONE_CLASS = Remedy(("analytics", "similar", "ACCOUNT"), "to find more accounts from examples of only one kind")
