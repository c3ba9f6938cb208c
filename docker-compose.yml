# The official Neo4j image and the dashboard. See docs/server.md.
name: flocklens

services:
  neo4j:
    image: neo4j:5.26-community
    # The image's own script can't take these passwords, and would print them in the log. So they never reach it.
    entrypoint:
      - bash
      - -c
      - |
        password=$${NEO4J_AUTH#neo4j/}
        if [[ $$password == */* || $$password == [-@]* || $${#password} -lt 8 ]]; then
          echo "NEO4J_PASSWORD needs 8 or more characters, with no / in it, and no - or @ first." >&2
          exit 1
        fi
        exec tini -g -- /startup/docker-entrypoint.sh neo4j
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of 8 or more characters without a slash}
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 2g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_http__access__control__allow__origin: http://127.0.0.1:7474
      # Neo4j Browser would otherwise fetch news, guides and fonts from other hosts.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ws://127.0.0.1:7687 ws://localhost:7687
      # Without these two, LOAD CSV reads files and reaches hosts.
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: ["CMD-SHELL", 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell "RETURN 1"']
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 30s

  # `docker compose logs dashboard` shows its address, with the token that a browser needs once.
  dashboard:
    build: .
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of 8 or more characters without a slash}
    ports:
      - 127.0.0.1:8501:8501
    volumes:
      - project:/project
      - work:/work
      - ${FLOCKLENS_FILES:-./data}:/files:ro
    depends_on:
      neo4j:
        condition: service_healthy

volumes:
  graph:
  project:
  work:
