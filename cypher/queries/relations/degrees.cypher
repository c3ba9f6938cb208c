// How many ties an account has of each type: those that start at it, and those that end at it.
MATCH (u:User {id: $account})
RETURN [COUNT { (u)-[:FOLLOWS]->() }, COUNT { (u)<-[:FOLLOWS]-() }] AS FOLLOWS,
       [COUNT { (u)-[:MENTIONED]->() }, COUNT { (u)<-[:MENTIONED]-() }] AS MENTIONED,
       [COUNT { (u)-[:REPLIED]->() }, COUNT { (u)<-[:REPLIED]-() }] AS REPLIED,
       [COUNT { (u)-[:QUOTED]->() }, COUNT { (u)<-[:QUOTED]-() }] AS QUOTED,
       [COUNT { (u)-[:RETWEETED]->() }, COUNT { (u)<-[:RETWEETED]-() }] AS RETWEETED,
       [COUNT { (u)-[:CO_URL]->() }, COUNT { (u)<-[:CO_URL]-() }] AS CO_URL,
       [COUNT { (u)-[:CO_HASHTAG]->() }, COUNT { (u)<-[:CO_HASHTAG]-() }] AS CO_HASHTAG,
       [COUNT { (u)-[:COORDINATED]->() }, COUNT { (u)<-[:COORDINATED]-() }] AS COORDINATED
