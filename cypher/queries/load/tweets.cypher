// Make or update tweets. Times arrive as milliseconds, and a null removes its property.
UNWIND $rows AS row
MERGE (t:Tweet {id: row.id})
SET t += row {
  .*,
  created_at: CASE WHEN row.created_at IS NOT NULL THEN datetime({epochMillis: row.created_at}) END,
  indexed_at: CASE WHEN row.indexed_at IS NOT NULL THEN datetime({epochMillis: row.indexed_at}) END
}
