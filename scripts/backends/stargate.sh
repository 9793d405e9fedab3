#!/usr/bin/env bash
# A stand-in for Stargate's CQL-first GraphQL API, in front of scripts/backend cassandra.
#   scripts/backend stargate --port N --cassandra PORT [--bench]
# A keyspace is at http://127.0.0.1:N/graphql/KEYSPACE, and X-Cassandra-Token is test-token.
# POST /standin/cql runs its body as CQL. --bench turns the optimising compiler on.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

use_jdk
jars=$(maven_jars stargate)
sources=("$ROOT"/scripts/backends/stargate/*.java)
classes=$jars-classes-$(cat "${sources[@]}" | cksum | cut -d' ' -f1)
cached "$classes" javac -nowarn -proc:none -cp "$jars/*" -d "$classes" "${sources[@]}"
[[ ${1:-} != fetch ]] || exit 0

[[ ${1:-} == --port && ${3:-} == --cassandra ]] || die "usage: scripts/backend stargate --port N --cassandra PORT [--bench]"
size=(-Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1)
[[ ${5:-} != --bench ]] || size=(-Xms1g -Xmx1g -XX:+UseParallelGC)
# Stargate writes timestamps in its own zone.
exec java "${size[@]}" -Duser.timezone=America/St_Johns -Dsun.net.httpserver.nodelay=true -Dsun.net.httpserver.maxIdleConnections=10000 \
  --sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED -cp "$classes:$jars/*" Front "$2" "$4"
