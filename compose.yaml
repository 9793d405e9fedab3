# Real servers for the examples and the tests. docs/development.md has the commands.
name: tributary

services:
  clickhouse:
    image: clickhouse/clickhouse-server:24.8
    environment:
      CLICKHOUSE_USER: skardi_user
      CLICKHOUSE_PASSWORD: skardi_pass
      # A zone that is not UTC shows up SQL that depends on the server's own.
      TZ: America/St_Johns
    ports:
      - 127.0.0.1:8123:8123
    volumes:
      - ./scripts/backends/clickhouse/users.d/test-users.xml:/etc/clickhouse-server/users.d/test-users.xml:ro
      - ./examples/clickhouse/sample.sql:/docker-entrypoint-initdb.d/sample.sql:ro
    ulimits:
      nofile: 262144

  influxdb:
    image: influxdb:3-core
    command: influxdb3 serve --node-id node0 --object-store memory --without-auth
    ports:
      - 127.0.0.1:8181:8181
