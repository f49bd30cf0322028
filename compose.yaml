# A seeded registry on PostgreSQL, at http://127.0.0.1:8081:
#
#   export EVENTRY_ADMIN_KEY=$(openssl rand -hex 32) POSTGRES_PASSWORD=$(openssl rand -hex 32)
#   docker compose up --build
#
# Keep the password, since the volume remembers it. It goes into a URL, so use letters and digits.
services:
  eventry:
    build: .
    command: [serve, --seed, /usr/share/eventry/registry-seed]
    environment:
      DATABASE_URL: postgres://eventry:${POSTGRES_PASSWORD:?choose a database password}@postgres/eventry
      EVENTRY_ADMIN_KEY: ${EVENTRY_ADMIN_KEY:?choose an admin key}
    ports:
      - 127.0.0.1:8081:8081
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: eventry
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first sets up the volume answers on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=eventry]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
