# ShopAgent with PostgreSQL. See docs/deploy.md.
name: shopagent

services:
  shopagent:
    build: .
    init: true
    restart: unless-stopped
    # Longer than AGENT_TIMEOUT plus 5 seconds, so that turns and payouts in hand can finish.
    stop_grace_period: 45s
    env_file: .env
    environment:
      SHOPAGENT_DATA_DIR: /data
      DATABASE_URL: postgres://shopagent@database/shopagent
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?put one in .env}
    ports:
      # For a TLS proxy on this machine. Docker's published ports bypass the firewall.
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: shopagent
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that first sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shopagent]
      interval: 5s
      retries: 12

volumes:
  data:
  database:
