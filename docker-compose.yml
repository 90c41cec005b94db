# Kafka, Neo4j, a projector and the API on one machine. See docs/deployment.md.
# The API starts only once there is a key. Before the first `up`:
#   docker compose run --build --rm api keys create admin --role admin --all-namespaces
name: hitherto

x-hitherto: &hitherto
  build: .
  restart: unless-stopped
  depends_on:
    kafka: { condition: service_healthy }
    neo4j: { condition: service_healthy }

x-servers: &servers
  HITHERTO_KAFKA: kafka:9092
  HITHERTO_NEO4J: bolt://neo4j:7687
  HITHERTO_NEO4J_PASSWORD: ${NEO4J_PASSWORD:?choose one of 8 or more letters and digits}

x-often: &often
  interval: 15s
  timeout: 15s
  retries: 5
  start_period: 2m

services:
  # No port is published: it has no sign-in, and it holds the sealing keys.
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      <<: *often
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose one of 8 or more letters and digits}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_db_memory_transaction_max: 512m
      NEO4J_db_transaction_timeout: 10m
      # These two keep LOAD CSV from the server's files and its network.
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      <<: *often
      test: [CMD-SHELL, 'NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell -u neo4j "RETURN 1"']

  projector:
    <<: *hitherto
    command: [project]
    environment: *servers
    volumes:
      - projector:/data
    healthcheck:
      <<: *often
      # The cheapest command that needs both servers.
      test: [CMD, hitherto, digest, --namespace, healthcheck]

  api:
    <<: *hitherto
    command: [serve, --host, 0.0.0.0, --port, "8642", --no-projector]
    # Requests under way get 25 s to finish, and the default would kill them after 10.
    stop_grace_period: 30s
    environment:
      <<: *servers
      HITHERTO_EXTRACTOR: ${HITHERTO_EXTRACTOR:-local}
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      HITHERTO_OPENAI_URL: ${HITHERTO_OPENAI_URL:-}
      HITHERTO_OPENAI_MODEL: ${HITHERTO_OPENAI_MODEL:-}
    ports:
      - 127.0.0.1:8642:8642
    volumes:
      - api:/data
    healthcheck:
      <<: *often
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8642/api/health")

volumes:
  kafka:
  neo4j:
  projector:
  api:
