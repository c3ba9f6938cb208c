// Make or update accounts. Times arrive as milliseconds, and a null removes its property.
UNWIND $rows AS row
MERGE (u:User {id: row.id})
SET u += row {
  .*,
  created_at: CASE WHEN row.created_at IS NOT NULL THEN datetime({epochMillis: row.created_at}) END,
  observed_at: CASE WHEN row.observed_at IS NOT NULL THEN datetime({epochMillis: row.observed_at}) END
}
