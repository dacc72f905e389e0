# Flyswat with PostgreSQL and Redis. Passwords and settings go in .env: see docs/container.md.
name: flyswat

services:
  flyswat:
    build: .
    command: [serve, --host, 0.0.0.0, --no-demo]
    env_file: .env
    environment:
      DATABASE_URL: postgresql://flyswat:${POSTGRES_PASSWORD:?see docs/container.md}@postgres/flyswat
      REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/container.md}@redis:6379/0
      FLYSWAT_URL: ${FLYSWAT_URL:-http://localhost:8000}
    ports:
      - 127.0.0.1:8000:8000
    networks: [default, storage]
    volumes:
      - data:/data
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: flyswat
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/container.md}
    networks: [storage]
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the temporary server of the first start answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, flyswat]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  redis:
    image: redis:7
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?see docs/container.md}
      - --maxmemory-policy
      - noeviction
      - --set-max-intset-entries
      - "16384"
      # The snapshot only saves a rebuild, so a full disk must not stop writes.
      - --stop-writes-on-bgsave-error
      - "no"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/container.md}
    networks: [storage]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

networks:
  storage:
    internal: true

volumes:
  data:
  postgres:
  redis:
