# shellcheck shell=bash
# Runs servers for as long as the calling script does. Source it after lib.sh.
# WORK is a scratch directory that is removed at the end.

have curl || die "curl is not on PATH."
WORK=$(mktemp -d "${TMPDIR:-/tmp}/tributary.XXXXXX")
server_names=()
server_pids=()

stop_servers() {
  local index
  trap '' INT TERM HUP
  for ((index = ${#server_pids[@]} - 1; index >= 0; index--)); do
    kill "${server_pids[index]}" 2> /dev/null || true
    wait "${server_pids[index]}" 2> /dev/null || true
  done
  rm -rf "$WORK"
}
trap stop_servers EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# The backends read this FIFO. Only this script writes to it, so they end even if it is killed.
mkfifo "$WORK/alive"
exec 8<> "$WORK/alive"

# require_free_ports VARIABLE...: each variable holds a port that is free and unlike the others.
require_free_ports() {
  local name port seen=' '
  for name in "$@"; do
    port=${!name}
    [[ $port =~ ^[1-9][0-9]{0,4}$ && $port -le 65535 ]] || die "$name is not a port: $port"
    if [[ $seen == *" $port "* ]] || (: < "/dev/tcp/127.0.0.1/$port") 2> /dev/null; then
      die "port $port is in use. Free it, or set $name to another."
    fi
    seen+="$port "
  done
}

# start_server NAME URL COMMAND...: runs COMMAND, and returns once URL answers with success.
start_server() {
  local name=$1 url=$2 deadline=$((SECONDS + 120))
  shift 2
  "$@" < "$WORK/alive" 8>&- &
  server_names+=("$name")
  server_pids+=($!)
  until local_curl --max-time 5 "$url" > /dev/null 2>&1; do
    require_servers_alive
    ((SECONDS < deadline)) || die "$name did not answer at $url"
    sleep 0.2
  done
}

require_servers_alive() {
  local index
  for index in "${!server_pids[@]}"; do
    kill -0 "${server_pids[index]}" 2> /dev/null || die "${server_names[index]} has stopped."
  done
}

local_curl() { curl --silent --show-error --fail --noproxy '*' "$@"; }
