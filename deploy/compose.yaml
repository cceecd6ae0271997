# Three replicas on one PostgreSQL. docs/scaling.md says how to start them.
name: hitscan

services:
  postgres:
    image: postgres:15
    command: [postgres, -c, max_connections=100, -c, shared_buffers=512MB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: hitscan
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a secret}
    volumes:
      - scenes:/var/lib/postgresql/data
    shm_size: 256m
    healthcheck:
      # Over TCP, since the first start listens on a socket before it is done.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hitscan]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # The image brings its own probe. Other services reach every replica as hitscan:50051.
  hitscan:
    image: hitscan
    build: ..
    deploy:
      replicas: 3
      resources:
        limits:
          memory: 4G
    environment:
      HITSCAN_DATABASE: postgresql://hitscan@postgres/hitscan
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a secret}
      HITSCAN_API_KEY: ${HITSCAN_API_KEY:?set it to a secret}
    ports:
      - 127.0.0.1:50051-50053:50051
      - 127.0.0.1:8080-8082:8080
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped

volumes:
  scenes:
