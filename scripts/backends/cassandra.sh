#!/usr/bin/env bash
# Apache Cassandra 5 on its own JDK 17: one node in the datacenter datacenter1.
#   scripts/backend cassandra --port N --data DIRECTORY [--certificate PEM --key PEM] [--bench]
# Log in as cassandra, with the password cassandra. That may work only a moment after the port opens.
# With a certificate and its PKCS #8 key, the port takes both TLS and plain connections.
# --bench gives it more memory and the optimising compiler.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

jdk=$(find_jdk 17)
jars=$(maven_jars cassandra)
[[ ${1:-} != fetch ]] || exit 0

port='' data='' certificate='' key='' size=(-Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1)
while (($#)); do
  case $1 in
    --port) port=$2 && shift ;;
    --data) data=$2 && shift ;;
    --certificate) certificate=$2 && shift ;;
    --key) key=$2 && shift ;;
    --bench) size=(-Xms2g -Xmx2g -XX:+UseParallelGC) ;;
    *) die "unknown argument $1" ;;
  esac
  shift
done
[[ -n $port && -n $data ]] || die "usage: scripts/backend cassandra --port N --data DIRECTORY"
mkdir -p "$data/triggers"
data=$(cd "$data" && pwd)

# A lone node must listen for others too. On a second loopback address, the same port is free.
cat > "$data/cassandra.yaml" << EOF
cluster_name: tributary
num_tokens: 1
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
endpoint_snitch: SimpleSnitch
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
    parameters: [{seeds: "127.0.0.2:$port"}]
listen_address: 127.0.0.2
rpc_address: 127.0.0.1
storage_port: $port
native_transport_port: $port
authenticator: PasswordAuthenticator
authorizer: CassandraAuthorizer
credentials_validity: 0ms
crypto_provider: {class_name: org.apache.cassandra.security.JREProvider}
commitlog_sync: periodic
commitlog_sync_period: 1h
commitlog_segment_size: 8MiB
data_file_directories: ["$data/data"]
auto_snapshot: false
batch_size_warn_threshold: 8MiB
batch_size_fail_threshold: 8MiB
unlogged_batch_across_partitions_warn_threshold: 100000
materialized_views_enabled: true
key_cache_size: 0MiB
counter_cache_size: 0MiB
# A busy test machine must not look like a failed node.
request_timeout: 60s
read_request_timeout: 60s
range_request_timeout: 60s
write_request_timeout: 60s
native_transport_timeout: 60s
EOF
if [[ -n $certificate ]]; then
  cat "$key" "$certificate" > "$data/identity.pem"
  cat >> "$data/cassandra.yaml" << EOF
client_encryption_options:
  enabled: true
  optional: true
  ssl_context_factory: {class_name: org.apache.cassandra.security.PEMBasedSslContextFactory}
  keystore: "$data/identity.pem"
  truststore: "$certificate"
EOF
fi

opens=()
for package in java.io java.lang java.lang.reflect java.math java.net java.nio java.util java.util.concurrent \
  java.util.concurrent.atomic jdk.internal.loader jdk.internal.math jdk.internal.misc jdk.internal.module \
  jdk.internal.ref jdk.internal.reflect sun.nio.ch; do
  opens+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

serve KILL "$jdk/bin/java" "${size[@]}" "${opens[@]}" --add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED \
  -javaagent:"$(echo "$jars"/jamm-*.jar)" -cp "$jars/*" \
  -Dlogback.configurationFile="$ROOT/scripts/backends/cassandra/logback.xml" \
  -Dcassandra.config="file://$data/cassandra.yaml" -Dcassandra.storagedir="$data" -Dcassandra.triggers_dir="$data/triggers" \
  -Dcassandra-foreground=yes -Dcassandra.skip_wait_for_gossip_to_settle=0 -Dcassandra.ring_delay_ms=0 \
  -Dcassandra.superuser_setup_delay_ms=0 -Dcassandra.auth_bcrypt_gensalt_log2_rounds=4 \
  -Dcassandra.unsafesystem=true -Dcassandra.test.flush_local_schema_changes=false -Dcassandra.skip_sync=true \
  org.apache.cassandra.service.CassandraDaemon
