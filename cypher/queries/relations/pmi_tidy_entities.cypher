// Remove the working properties that mean PMI left on entities.
MATCH (entity:Hashtag) WHERE entity.pmi_rarity IS NOT NULL
CALL (entity) { REMOVE entity.pmi_users, entity.pmi_rarity } IN TRANSACTIONS OF 10000 ROWS
