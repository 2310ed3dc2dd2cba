# One case for a unit: Neo4j with GDS, Redis, workers and the workbench. See docs/workers.md.
name: upline

x-upline: &upline
  build:
    context: .
    args:
      EXTRAS: ${UPLINE_EXTRAS:-}
  init: true
  restart: unless-stopped
  environment: &environment
    UPLINE_CASE: /case
    UPLINE_BROKER: redis://redis:6379/0
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it in .env}
    REDIS_PASSWORD: ${REDIS_PASSWORD:?set it in .env}
  volumes:
    - case:/case
    - ${UPLINE_FILES:-./files}:/files:ro
  depends_on:
    case:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    stop_grace_period: 5m
    environment:
      # The image takes every other NEO4J_ variable for a setting.
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in .env}
      NEO4J_PLUGINS: '["graph-data-science"]'
      NEO4J_dbms_security_procedures_unrestricted: gds.*
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_server_http_enabled: "false"
      NEO4J_server_bolt_listen__address: 0.0.0.0:7687
      NEO4J_server_memory_heap_max__size: ${UPLINE_NEO4J_HEAP:-4g}
      NEO4J_server_memory_pagecache_size: ${UPLINE_NEO4J_PAGE_CACHE:-2g}
    ports:
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
      - plugins:/plugins
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/7687"]
      interval: 5s
      start_period: 15m

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    # Settings come on standard input, which keeps the password out of the process list.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        bind 0.0.0.0
        port 6379
        requirepass "$$REDISCLI_AUTH"
        appendonly yes
        END
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

  # Makes the folder that holds the copies of the evidence, and ends.
  case:
    <<: *upline
    command: [upline, init, /case, --uri, "bolt://neo4j:7687"]
    restart: "no"
    depends_on:
      neo4j:
        condition: service_healthy

  worker:
    <<: *upline
    command: [sh, -c, "exec celery -A upline.workers worker --hostname worker@$$HOSTNAME"]
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD-SHELL, "celery -A upline.workers inspect ping --timeout 10 -d worker@$$HOSTNAME"]
      interval: 1m
      timeout: 30s
      start_period: 1m

  workbench:
    <<: *upline
    command: [upline, serve, /case, --host, 0.0.0.0, --port, "8750", --no-browser]
    environment:
      <<: *environment
      UPLINE_TOKEN: ${UPLINE_TOKEN:?set it in .env}
    ports:
      - 127.0.0.1:8750:8750
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8750"]
      interval: 10s
      start_period: 1m

volumes:
  case:
  neo4j:
  plugins:
  redis:
