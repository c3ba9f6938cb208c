// Format 1 knew only X and Bluesky, whose ids and handles tell them apart.
MATCH (n:User|Tweet) WHERE n.platform IS NULL
CALL (n) {
  SET n.platform = CASE WHEN n.id =~ '(stub:)?(did|at):.*|@.*[.].*' THEN 'bluesky' ELSE 'x' END,
      n.text = nullIf(n.text, '')
} IN TRANSACTIONS OF 20000 ROWS
