"""The graph store: projects, the local Neo4j server, the connection, labels and the projection."""
