"""What the dashboard and the report show of a collection: the map, searches, volumes and colours."""
