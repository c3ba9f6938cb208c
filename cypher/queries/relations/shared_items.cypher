// The items that both accounts in $pair have. At most $limit of them are listed.
CALL () {
DEFINITION
}
WITH item, account WHERE account:User AND account.id IN $pair AND item IS NOT NULL
WITH item, count(DISTINCT account) AS accounts WHERE accounts = 2
WITH item ORDER BY item
RETURN count(*) AS total, collect(item)[..$limit] AS items
