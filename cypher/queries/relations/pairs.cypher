// The edges of a relation that is defined by pairs. The rows of one pair add up.
CALL () {
DEFINITION
}
WITH source, target, sum(coalesce(WEIGHT, 1)) AS weight WHERE source:User AND target:User AND source <> target
WITH * LIMIT $limit
RETURN collect(source.id) AS source, collect(target.id) AS target, collect(weight) AS weight
