// How many nodes there are in all, and how many of them are of the kinds that Flocklens makes.
RETURN COUNT { () } AS nodes, COUNT { (:User) } + COUNT { (:Tweet) } + COUNT { (:Hashtag) } + COUNT { (:Url) } AS ours
