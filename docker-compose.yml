# cp .env.example .env, fill it in, then:
#   docker compose up --build --scale block-generator=3
#
# A variable with no value here is passed on from .env when it is set there.

name: paceline

x-common: &common
  PACELINE_NATS_URL: nats://paceline:${PACELINE_NATS_PASSWORD:?set it in .env}@nats:4222
  PACELINE_LEASE_SECONDS:
  PACELINE_LOG_LEVEL:
  PACELINE_STREAM_REPLICAS:

x-database: &database
  PACELINE_DATABASE_URL: postgresql://paceline:${PACELINE_POSTGRES_PASSWORD:?set it in .env}@postgres:5432/paceline
  PACELINE_DATABASE_CONNECTIONS:

x-provider: &provider
  OPENROUTER_API_KEY:
  PACELINE_LLM_API_KEY:
  PACELINE_LLM_BASE_URL:
  PACELINE_LLM_DIALECT:
  PACELINE_LLM_MODEL:
  PACELINE_LLM_ZERO_RETENTION:
  PACELINE_DIGEST_SECRET:
  PACELINE_CALL_TIMEOUT_SECONDS:
  PACELINE_OUTAGE_WAIT_SECONDS:

# Compose cannot pass on variables by prefix, so each family has an optional file of its own. Do not
# also name such a variable under `environment`: that would hide the file's value.
x-env-files:
  - &otel {path: otel.env, required: false}  # OTEL_*
  - &providers {path: providers.env, required: false}  # PACELINE_PROVIDER_<NAME>_*
  - &issuers {path: issuers.env, required: false}  # PACELINE_AUTH_<NAME>_*

x-image: &image
  build:
    context: .
    dockerfile: infra/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# The health check is the image's own: /ready on the metrics port.
x-service: &service
  <<: *image
  restart: unless-stopped
  # A model call in flight is paid for. A service waits up to 90 s for it to finish.
  stop_grace_period: 100s
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  gateway:
    <<: *service
    command: [serve, gateway]
    env_file: [*otel, *issuers]
    environment:
      <<: *common
      PACELINE_APP_KEY: ${PACELINE_APP_KEY:?set it in .env}
      PACELINE_APP_KEY_LABELS:
      PACELINE_ADMIN_KEY:
      PACELINE_REQUIRE_SIGN_IN:
      PACELINE_CORS_ORIGINS:
      PACELINE_CALL_TIMEOUT_SECONDS:
      PACELINE_SYNC_TIMEOUT_SECONDS:
      PACELINE_TRUSTED_PROXIES:
      PACELINE_PUBLIC_URL:
      PACELINE_RUNNER_RATE_LIMIT:
      PACELINE_STRAVA_VERIFY_TOKEN:
      PACELINE_STRAVA_SUBSCRIPTION_ID:
      # Uploads in progress can come to 4 GB, which /tmp would hold in memory.
      TMPDIR: /var/tmp
    volumes:
      - uploads:/var/tmp
    ports:
      - 127.0.0.1:${PACELINE_PORT:-8080}:8080

  planner:
    <<: *service
    command: [serve, planner]
    env_file: [*otel]
    environment:
      <<: [*common, *database]
      PACELINE_MAX_BACKLOG:
      PACELINE_TRAINING_LOG_DAYS:
      PACELINE_REVIEW_DELAY_SECONDS:
      PACELINE_WEBHOOK_URL:
      PACELINE_WEBHOOK_SECRET:

  block-generator:
    <<: *service
    command: [serve, block-generator]
    env_file: [*otel, *providers]
    environment:
      <<: [*common, *database, *provider]
      PACELINE_BLOCK_SLOTS:
      PACELINE_BUILTIN_FALLBACK:
      PACELINE_RETRY_DELAY_SECONDS:

  coach-stream:
    <<: *service
    command: [serve, coach-stream]
    env_file: [*otel, *providers]
    environment:
      <<: [*common, *database, *provider]
      PACELINE_ANSWER_SLOTS:

  quota:
    <<: *service
    command: [serve, quota]
    env_file: [*otel]
    environment:
      <<: [*common, *database]
      PACELINE_DIGEST_SECRET:
      PACELINE_POSTHOG_KEY:
      PACELINE_POSTHOG_HOST:
      PACELINE_USAGE_DAYS:

  migrate:
    <<: *image
    command: [migrate]
    environment:
      <<: [*common, *database]
    healthcheck:
      disable: true
    depends_on:
      nats:
        condition: service_healthy
      postgres:
        condition: service_healthy

  nats:
    image: nats:2.11-alpine
    command: [nats-server, -c, /etc/nats/paceline.conf, -sd, /data, -m, "8222"]
    restart: unless-stopped
    environment:
      NATS_QUOTED_PASSWORD: '"${PACELINE_NATS_PASSWORD:?set it in .env}"'
    volumes:
      - ./infra/paceline_stack/nats.conf:/etc/nats/paceline.conf:ro
      - nats:/data
    ports:
      - 127.0.0.1:${PACELINE_NATS_PORT:-4222}:4222
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 2s
      retries: 30

  postgres:
    image: postgres:17-alpine
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    environment:
      POSTGRES_USER: paceline
      POSTGRES_PASSWORD: ${PACELINE_POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:${PACELINE_POSTGRES_PORT:-5432}:5432
    healthcheck:
      # Over TCP: on a new volume the image first runs a server with a Unix socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, paceline]
      interval: 2s
      retries: 30

  # docker compose run --rm nats-cli nats stream ls
  nats-cli:
    image: natsio/nats-box:0.19.3
    profiles: [tools]
    environment:
      NATS_URL: nats://nats:4222
      NATS_USER: paceline
      NATS_PASSWORD: ${PACELINE_NATS_PASSWORD:?set it in .env}

  # To use it, set PACELINE_LLM_BASE_URL=http://simulator:8099/v1 and the openrouter dialect.
  simulator:
    <<: *image
    profiles: [simulator]
    command: [simulator, --host, 0.0.0.0, --port, "8099"]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8099))"]
      interval: 2s
      retries: 30

volumes:
  nats:
  postgres:
  uploads:
