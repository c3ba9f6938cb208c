// Make hashtags; links and items are made in the same way.
UNWIND $rows AS row
MERGE (n:Hashtag {tag: row.tag}) SET n += row
