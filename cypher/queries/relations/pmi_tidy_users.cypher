// Remove the working properties that mean PMI left on accounts.
MATCH (u:User) WHERE u.pmi_hashtag IS NOT NULL OR u.pmi_url IS NOT NULL
CALL (u) { REMOVE u.pmi_hashtag, u.pmi_url } IN TRANSACTIONS OF 20000 ROWS
