// The relation NAME. The rows of one pair add up, and no account is tied to itself.
CALL () {
DEFINITION
}
WITH source, target, sum(coalesce(WEIGHT, 1)) AS weight
WHERE source:User AND target:User AND source <> target
RETURN source.id AS source, target.id AS target, weight
ORDER BY source, target
