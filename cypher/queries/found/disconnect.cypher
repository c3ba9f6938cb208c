// Untie the topics or stories, except those in $kept. It takes many transactions, since one may have a million posts.
MATCH (n:Topic:Found) WHERE NOT coalesce(n.id IN $kept, false)
MATCH (n)<-[r:PART_OF]-()
CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS
