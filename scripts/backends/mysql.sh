#!/usr/bin/env bash
# MySQL 9.6 from conda-forge: --port N --data DIRECTORY [--tls CA CERTIFICATE KEY] [--name=value...]
# With TRIBUTARY_TEST_MARIADB=1 it is the mariadbd on PATH instead (in Debian, mariadb-server-core and mariadb-client).
# The administrator is admin, with the password admin; reader/reader may read everything.
# Its zone and SQL mode are awkward on purpose. Its mysql and mysqlslap are in the directory that "fetch" prints.
set -euo pipefail
# shellcheck source=scripts/backends/database.bash
source "$(dirname "$0")/database.bash"

bin=$(conda_env mysql mysql-server=9.6 mysql-client=9.6)/bin
small=(--no-defaults "--user=$(id -un)" --innodb-buffer-pool-size=128M --innodb-flush-log-at-trx-commit=0
  --innodb-doublewrite=0 --innodb-use-native-aio=0 --performance-schema=0 --skip-log-bin)
server=("$bin/mysqld" "${small[@]}" --innodb-redo-log-capacity=32M --innodb-flush-method=nosync --mysqlx=0)
# A new data directory takes seconds to make, so each server starts from a copy of one.
empty=${bin%/bin}-empty
cached "$empty" "${server[@]}" --initialize-insecure --datadir="$empty"
[[ ${1:-} != fetch ]] || { echo "$bin" && exit; }

read_arguments "$@"
cd "$data"
if [[ -n ${TRIBUTARY_TEST_MARIADB:-} ]]; then
  server=(mariadbd "${small[@]}" --skip-name-resolve)
  [[ -d server ]] || mariadb-install-db "${small[@]}" --datadir="$data/server" --skip-test-db --skip-name-resolve
elif [[ ! -d server ]]; then
  cp -R "$empty" server
fi
if $tls; then server+=(--ssl-ca="$data/ca.pem" --ssl-cert="$data/certificate.pem" --ssl-key="$data/key.pem"); fi
cat > users.sql << 'SQL'
CREATE USER IF NOT EXISTS admin IDENTIFIED BY 'admin', reader IDENTIFIED BY 'reader';
GRANT ALL ON *.* TO admin WITH GRANT OPTION;
GRANT SELECT, SHOW VIEW ON *.* TO reader;
SQL
serve KILL "${server[@]}" --datadir="$data/server" --bind-address=127.0.0.1 --port="$port" --socket=socket \
  --init-file="$data/users.sql" --default-time-zone=+05:30 --sql-mode=PAD_CHAR_TO_FULL_LENGTH,HIGH_NOT_PRECEDENCE,NO_BACKSLASH_ESCAPES \
  "${settings[@]}"
