# No container engine has run these services; their commands have been run without one. See docs/install.md.
# Two replicas on PostgreSQL, behind a proxy on http://localhost:8080.
name: parley

x-replica: &replica
  build: .
  command: [serve, --listen, "0.0.0.0:8080", --config, /etc/parley.yaml]
  configs:
    - {source: parley, target: /etc/parley.yaml}
  # Model keys and other settings.
  env_file:
    - {path: .env, required: false}
  environment:
    PARLEY_DATABASE_URL: postgres://parley:${POSTGRES_PASSWORD:?set it to the output of openssl rand -hex 24}@postgres/parley?sslmode=disable
    PARLEY_SECRET_KEY: ${PARLEY_SECRET_KEY:?set it to the output of openssl rand -base64 32}
    PARLEY_ADMIN_TOKEN: ${PARLEY_ADMIN_TOKEN:?set it to the output of openssl rand -hex 24}
    PARLEY_HOME: /data
  depends_on:
    postgres: {condition: service_healthy}
  # Longer than the 20 seconds that runs get to finish, and the time to store their ends.
  stop_grace_period: 40s
  restart: unless-stopped

services:
  parley-1: *replica
  parley-2: *replica

  proxy:
    image: caddy:2
    configs:
      - {source: proxy, target: /etc/caddy/Caddyfile}
    ports: ["127.0.0.1:8080:8080"]
    depends_on: [parley-1, parley-2]
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: parley
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      # Over TCP, since the server that sets a new database up listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, parley]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped

configs:
  parley:
    content: |
      # Only the proxy can reach a replica. Without this, limits would count all its clients as one.
      trustedProxies: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]
      agentApi:
        tokenEnvVar: PARLEY_ADMIN_TOKEN
        tokens: true
        manageTokens: true
  proxy:
    content: |
      :8080 {
        reverse_proxy parley-1:8080 parley-2:8080 {
          lb_policy round_robin
          lb_try_duration 5s
          health_uri /__bxagents/ready
          health_interval 2s
        }
      }

volumes:
  postgres:
