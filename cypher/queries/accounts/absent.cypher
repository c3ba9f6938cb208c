// The ids in $ids that belong to no account.
UNWIND $ids AS id
WITH id WHERE NOT EXISTS { (:User {id: id}) }
RETURN collect(id) AS ids
