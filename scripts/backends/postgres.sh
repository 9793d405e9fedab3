#!/usr/bin/env bash
# PostgreSQL 18 from conda-forge: --port N --data DIRECTORY [--tls CA CERTIFICATE KEY] [-c name=value...]
# Database "postgres". The superuser is admin, with the password admin; reader/reader may read everything.
# Its collation, zone and date style are awkward on purpose. Its psql and pgbench are in the directory that "fetch" prints.
set -euo pipefail
# shellcheck source=scripts/backends/database.bash
source "$(dirname "$0")/database.bash"

as=()
if [[ $EUID == 0 ]]; then
  # PostgreSQL refuses to run as root, and no other user can read root's cache.
  as=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
  CACHE=/var/cache/tributary
  umask 022
fi
bin=$(conda_env postgres postgresql=18)/bin
[[ ${1:-} != fetch ]] || { echo "$bin" && exit; }

read_arguments "$@"
if [[ $EUID == 0 ]]; then
  chown -R nobody "$data"
  "${as[@]}" test -w "$data" || die "PostgreSQL runs as the user nobody, who cannot reach $data. Choose a directory in /tmp."
fi
cd "$data"
if [[ ! -d cluster ]]; then
  echo admin > password
  "${as[@]}" "$bin/initdb" --pgdata cluster --no-sync --username admin --auth scram-sha-256 --pwfile password \
    --encoding UTF8 --locale C --locale-provider icu --icu-locale en-US > /dev/null
  echo "CREATE USER reader PASSWORD 'reader' IN ROLE pg_read_all_data" |
    "${as[@]}" "$bin/postgres" --single -F -D cluster postgres > /dev/null
fi
serve QUIT "${as[@]}" "$bin/postgres" -D cluster -F -h 127.0.0.1 -p "$port" -k '' -c shared_buffers=64MB \
  -c io_method=sync -c autovacuum=off -c timezone=Asia/Kolkata -c datestyle=German -c extra_float_digits=0 \
  -c ssl="$tls" -c ssl_ca_file="$data/ca.pem" -c ssl_cert_file="$data/certificate.pem" -c ssl_key_file="$data/key.pem" \
  "${settings[@]}"
