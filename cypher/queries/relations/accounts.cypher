// The accounts that a projection has to look at: those that posted, and those that an earlier one tied to others.
MATCH (u:User)
WHERE EXISTS { (u)-[:POSTED|MENTIONED|REPLIED|QUOTED|RETWEETED]->() } OR EXISTS { (u)<-[:CO_URL|CO_HASHTAG]-() }
RETURN collect(u.id) AS ids
