// Those of $ids that name no account.
UNWIND $ids AS id
WITH id WHERE NOT EXISTS { (:User {id: id}) }
RETURN collect(id) AS ids
