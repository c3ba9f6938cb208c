// The accounts that the built-in relations have to look at: those that posted, those that a loaded list ties, and
// those that an earlier projection tied to others.
MATCH (u:User)
WHERE EXISTS { (u)-[:POSTED|TIED_TO|MENTIONED|REPLIED|QUOTED|RETWEETED]->() }
   OR EXISTS { (u)<-[:TIED_TO|CO_URL|CO_HASHTAG]-() }
RETURN collect(u.id) AS ids
