// Mean PMI, step 1 of 3: the distinct items of each account, of which account i has N_i. A node is given by its
// element id, and any other item by its value. (The map hides the item's type, since Cypher checks both branches.)
CALL () {
DEFINITION
}
WITH account, collect(DISTINCT item) AS items WHERE account:User
WITH account, [item IN items | CASE WHEN item IS :: NODE THEN elementId({node: item}.node) ELSE item END] AS keys
RETURN collect([account.id, keys]) AS accounts
