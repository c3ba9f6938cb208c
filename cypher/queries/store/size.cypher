// How many nodes there are in all, and how many of them are accounts or tweets.
RETURN COUNT { () } AS nodes, COUNT { (:User) } + COUNT { (:Tweet) } AS ours
