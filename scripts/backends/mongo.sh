#!/usr/bin/env bash
# MongoDB 8 from conda-forge, on 127.0.0.1, until stdin closes:
#   scripts/backend mongo --port N --data DIRECTORY [mongod's own options...]
# It asks for no login: connect to mongodb://127.0.0.1:N. With --auth, the first user that is created over
# loopback is the administrator. The package has no shell, so load data through a driver.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

mongod=$(conda_env mongo mongodb=8)/bin/mongod
[[ ${1:-} != fetch ]] || exit 0
[[ ${1:-} == --port && ${3:-} == --data && -n ${4:-} ]] || die "usage: scripts/backend mongo --port N --data DIRECTORY"
mkdir -p "$4"
serve TERM "$mongod" --port "$2" --dbpath "$4" --bind_ip 127.0.0.1 --nounixsocket --quiet \
  --wiredTigerCacheSizeGB "${MONGO_CACHE_GB:-0.25}" --setParameter diagnosticDataCollectionEnabled=false \
  "${@:5}"
