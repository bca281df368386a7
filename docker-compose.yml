# Set-up and limits: docs/guides/deployment.md. Secrets come from .env, which deploy/new-env writes.
name: memcensus

x-airflow: &airflow
  image: memcensus:local
  pull_policy: never
  user: "${RUN_AS:-50000}"
  init: true
  restart: unless-stopped
  # The variables that configs refer to, such as alert URLs.
  env_file: [{path: configs.env, required: false}]
  environment: &environment
    MEMCENSUS_CONFIG: /etc/memcensus
    MEMCENSUS_HOMES: ${HOMES:-/var/lib/memcensus}
    AIRFLOW__CORE__EXECUTOR: ${EXECUTOR:-LocalExecutor}
    AIRFLOW__CORE__PARALLELISM: "4"
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run deploy/new-env > .env}
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
    # Tasks fail with no log unless every component has the same two values here.
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run deploy/new-env > .env}
    AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run deploy/new-env > .env}
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?run deploy/new-env > .env}@postgres:5432/airflow
    AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg2://airflow:${POSTGRES_PASSWORD}@postgres:5432/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run deploy/new-env > .env}@redis:6379/0
    # A step takes all cores, and up to limits.memory_mb.
    AIRFLOW__CELERY__WORKER_CONCURRENCY: "1"
  volumes:
    - {type: bind, source: "${CONFIGS:?the folder of configs}", target: /etc/memcensus, read_only: true}
    - {type: bind, source: "${SOURCES:?the folder of audited files}", target: /sources, read_only: true}
    - homes:/var/lib/memcensus
    - airflow:/var/lib/airflow
  depends_on:
    migrate: {condition: service_completed_successfully}

x-patience: &patience
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 90s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow]
      interval: 5s
      retries: 20

  migrate:
    <<: *airflow
    # Only this service builds the image, since builds of one tag at once collide.
    build: .
    command: [db, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: [api-server]
    environment:
      <<: *environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run deploy/new-env > .env}
    ports: ["127.0.0.1:${PORT:-8080}:8080"]
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/api/v2/version')"]

  dag-processor:
    <<: *airflow
    command: [dag-processor]
    healthcheck:
      <<: *patience
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  # Logs are on the shared volume, so no component serves its own.
  scheduler:
    <<: *airflow
    command: [scheduler, --skip-serve-logs]
    healthcheck:
      <<: *patience
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  redis:
    profiles: [celery]
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 20

  worker:
    <<: *airflow
    profiles: [celery]
    command: [celery, worker, --skip-serve-logs, --pid, /tmp/worker.pid]
    tmpfs: [/tmp]
    deploy: {replicas: 2}
    depends_on:
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
      api-server: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD-SHELL, 'celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --destination "celery@$$(hostname)"']

volumes:
  airflow:
  homes:
  postgres:
