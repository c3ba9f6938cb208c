// Make hashtags; links are made in the same way.
UNWIND $rows AS row
MERGE (n:Hashtag {tag: row.tag}) ON CREATE SET n += row
