# The five services with Kafka and Redis, on one machine. See docs/deploying.md.
name: newsloom

x-environment: &environment
  NEWSLOOM_CONFIG: /etc/newsloom/newsloom.toml
  NEWSLOOM_SERVER_HOST: 0.0.0.0 # within the container, so that the others can call it
  NEWSLOOM_SERVER_TOKEN: ${NEWSLOOM_SERVER_TOKEN:?set it to a long random secret}
  NEWSLOOM_SERVER_READ_TOKEN: ${NEWSLOOM_SERVER_READ_TOKEN:-}
  NEWSLOOM_KAFKA_SERVERS: kafka:9092
  NEWSLOOM_REDIS_URL: redis://redis:6379/0
  NEWSLOOM_PUBLISHER_GATHERER: gatherer:8471
  NEWSLOOM_PUBLISHER_THREADER: threader:8471
  NEWSLOOM_PUBLISHER_LATTICE: lattice:8471

x-service: &service
  image: newsloom:0.1.0
  pull_policy: never
  environment: *environment
  restart: unless-stopped # a worker leaves at once on an unexpected error, so as to lose nothing
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  volumes:
    - ./deploy/newsloom.toml:/etc/newsloom/newsloom.toml:ro
  depends_on:
    kafka: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - from urllib.request import urlopen; urlopen("http://127.0.0.1:8470/healthz")
    interval: 10s
    timeout: 5s
    start_period: 2m

services:
  gatherer:
    <<: *service
    # Builds the image that all five use.
    build: { context: ., dockerfile: deploy/Dockerfile }
    command: [service, gatherer]
    ports: ["127.0.0.1:${GATHERER_GRPC_PORTS:-8473}:8471"]

  preprocessor:
    <<: *service
    command: [service, preprocessor]

  threader:
    <<: *service
    command: [service, threader]

  # These two keep /data in the container, so that it goes when they do. A volume would be left
  # behind by `down`, holding text that no later kill reaches.
  lattice:
    <<: *service
    command: [service, lattice]
    read_only: false

  publisher:
    <<: *service
    command: [service, publisher]
    read_only: false
    ports:
      - 127.0.0.1:${PUBLISHER_PORTS:-8470}:8470
      - 127.0.0.1:${PUBLISHER_GRPC_PORTS:-8471}:8471

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1 # no second broker has what a power cut would lose
      # Kafka's own topics ask for three brokers unless told otherwise.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server localhost:9092 --list
      interval: 15s
      timeout: 15s
      start_period: 1m

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: [redis:/data]
    healthcheck:
      test: redis-cli ping | grep PONG
      interval: 5s

volumes:
  kafka:
  redis:
