// How many nodes there are, apart from those of findings, and how many of them are of the kinds that Flocklens makes.
RETURN COUNT { () } - COUNT { (:Found) } AS nodes,
       COUNT { (:User) } + COUNT { (:Tweet) } + COUNT { (:Hashtag) } + COUNT { (:Url) } AS ours
