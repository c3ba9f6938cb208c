"""An analyst's own Cypher."""
