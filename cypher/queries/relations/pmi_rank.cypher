// Mean PMI, step 2 of 3: the $top_k strongest pairs of each of $accounts.
//
//   W(i, j) = mean over shared k of ln((1/N_i) (1/N_j) / p(k)^2) = mean(ln(1 / p(k)^2)) - ln(N_i N_j)
//
// with p(k) = n_k / $total. $users lists the n_k accounts of each item, and each of $accounts comes with the places
// of its items there. An account is one number, N_i * 2^32 + its position among the sorted ids, so that millions of
// candidates are weighed and ordered without reading a node.
//
// Strength is W * shared, to nine decimals. Ties go to the larger `shared`, then to the smaller id.
// Returns the pairs as four lists, i and j being positions, and how many accounts had more.
UNWIND $accounts AS account
WITH account[0] AS me, account[1] AS items
CALL (me, items) {
  UNWIND items AS k
  // A fixed order of addition gives both accounts of a pair, and every run, the same last digit.
  WITH k, 2 * log(toFloat($total) / size($users[k])) AS rarity ORDER BY rarity
  UNWIND $users[k] AS other
  WITH other, count(*) AS shared, sum(rarity) AS rarities
  WITH other, shared, rarities - shared * log((me / 4294967296) * (other / 4294967296)) AS strength
  ORDER BY round(strength * 1e9) DESC, shared DESC, other % 4294967296
  LIMIT $top_k + 2 // the account itself may be among them, and one more shows whether any were left out
  WITH * WHERE other <> me AND round(strength * 1e9) > 0
  RETURN collect([other % 4294967296, shared, strength / shared]) AS strongest
}
WITH me, strongest UNWIND range(0, size(strongest) - 1) AS place
WITH me % 4294967296 AS i, CASE WHEN place < $top_k THEN strongest[place] END AS pair
RETURN collect(CASE WHEN pair IS NOT NULL THEN i END) AS i, collect(pair[0]) AS j, collect(pair[1]) AS shared,
       collect(pair[2]) AS weight, count(DISTINCT CASE WHEN pair IS NULL THEN i END) AS cut
