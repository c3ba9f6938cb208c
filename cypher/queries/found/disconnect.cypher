// Untie the topics or stories, in many transactions, since one may have a million posts.
MATCH (:Topic:Found)<-[r:PART_OF]-()
CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS
