// The relation NAME: accounts that share items, weighted by their mean pointwise mutual information (PMI).
CALL () {
DEFINITION
}
// N is the number of distinct items that an account used, and T is the sum of N over all accounts.
WITH account, collect(DISTINCT item) AS items WHERE account:User
WITH collect({id: account.id, items: items}) AS accounts, sum(size(items)) AS T
UNWIND accounts AS account
UNWIND account.items AS item
// An item ties its users to each other, unless it has too many.
WITH T, item, collect({id: account.id, N: size(account.items)}) AS users
WHERE 2 <= size(users) <= MAX_USERS
WITH T, collect(users) AS users_of
CALL (users_of) {
  UNWIND range(0, size(users_of) - 1) AS k
  UNWIND users_of[k] AS user
  WITH user, collect(k) AS items
  RETURN user {.id, .N, items: items} AS a
}
// The strongest pairs of each account. A pair's weight is the mean, over the items that it shares, of
// ln( (1/N_a) (1/N_b) / p^2 ), where p is the item's number of users divided by T.
CALL (a, users_of, T) {
  UNWIND a.items AS k
  UNWIND users_of[k] AS b
  WITH b, toFloat(size(users_of[k])) / T AS p WHERE b.id <> a.id
  WITH b.id AS other, count(*) AS shared, avg(log((1.0 / a.N) * (1.0 / b.N) / p ^ 2)) AS weight
  WITH *, round(weight * shared * 1e9) AS strength WHERE strength > 0
  RETURN other, shared, weight
  ORDER BY strength DESC, shared DESC, other TOP_K
}
// A pair is kept if either account chose it. The graph holds it once, from the smaller id.
WITH CASE WHEN a.id < other THEN [a.id, other] ELSE [other, a.id] END AS pair, shared, weight
RETURN pair[0] AS source, pair[1] AS target, max(weight) AS weight, shared
ORDER BY source, target
