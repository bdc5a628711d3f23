# From the checkout's root, with POSTGRES_PASSWORD in .env and a countersign.toml, which may be empty:
#   docker compose --env-file .env -f deploy/compose.yaml up --build --detach
name: countersign

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, to the output of openssl rand -hex 24}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [inside]
    healthcheck:
      # Over TCP, as the server that makes the database at the first start listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=countersign]
      interval: 5s
      retries: 12

  worker:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --host, 0.0.0.0, --port, "3000"]
    deploy:
      replicas: 2
    restart: unless-stopped
    stop_grace_period: 35s
    depends_on:
      postgres:
        condition: service_healthy
    env_file: ../.env
    environment:
      COUNTERSIGN_HOME: /var/lib/countersign
      DATABASE_URL: postgresql://countersign@postgres/countersign
      # Not in the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
      # .env has these files' absolute paths on the host. User 10001 must be able to read them.
      GOOGLE_MEET_CREDENTIALS: ${GOOGLE_MEET_CREDENTIALS:+/run/secrets/meet}
      GOOGLE_APPLICATION_CREDENTIALS: ${GOOGLE_APPLICATION_CREDENTIALS:+/run/secrets/vertex}
    secrets: [meet, vertex]
    volumes:
      - type: bind
        source: ../countersign.toml
        target: /etc/countersign/countersign.toml
        read_only: true
        bind:
          create_host_path: false
    # Each worker takes one port of the range.
    ports: ["127.0.0.1:3000-3009:3000"]
    networks: [inside, default]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

secrets:
  meet:
    file: ${GOOGLE_MEET_CREDENTIALS:-/dev/null}
  vertex:
    file: ${GOOGLE_APPLICATION_CREDENTIALS:-/dev/null}

networks:
  inside:
    internal: true

volumes:
  database:
