// Mean PMI, step 2 of 4. Each entity k that can join a pair gets the list of its accounts, and ln(1 / p(k)^2),
// where p(k) = n_k / T. One that more than $max_users accounts used is left out, and reported.
MATCH (entity:Hashtag)
CALL (entity) {
  OPTIONAL MATCH (entity)<-[:TAGGED]-(t)<-[:POSTED]-(u)
  WHERE $always OR $since <= t.created_at < $until
  WITH entity, collect(DISTINCT u) AS users
  WITH entity, users, 2 <= size(users) <= $max_users AS joins
  SET entity.pmi_users = CASE WHEN joins THEN [u IN users | u.pmi_hashtag] END,
      entity.pmi_rarity = CASE WHEN joins THEN 2 * log(toFloat($total) / size(users)) END
  RETURN size(users) AS n
} IN TRANSACTIONS OF 5000 ROWS
WITH entity, n WHERE n > $max_users
WITH coalesce(entity.tag, entity.url) AS name, n ORDER BY n DESC, name
RETURN count(*) AS popular, collect(name)[..10] AS most_popular
