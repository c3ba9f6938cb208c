// Remove relationships of one type that a better copy of a tweet, or a resolved handle, has replaced.
UNWIND $rows AS row
MATCH (a:Tweet {id: row[0]})
MATCH (b:Hashtag {tag: row[1]})
MATCH (a)-[r:TAGGED]->(b)
DELETE r
