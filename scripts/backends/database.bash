# shellcheck shell=bash
# What postgres.sh and mysql.sh share.
# shellcheck source=scripts/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# Sets port and data, and leaves the other arguments in settings.
read_arguments() {
  [[ ${1:-} == --port && ${3:-} == --data && -n ${4:-} ]] ||
    die "the arguments are: --port N --data DIRECTORY [--tls CA CERTIFICATE KEY] [SERVER SETTING...]"
  port=$2 tls=false
  mkdir -p "$4"
  data=$(cd "$4" && pwd)
  shift 4
  if [[ ${1:-} == --tls ]]; then
    install -m 600 "$2" "$data/ca.pem"
    install -m 600 "$3" "$data/certificate.pem"
    install -m 600 "$4" "$data/key.pem"
    tls=true
    shift 4
  fi
  settings=("$@")
}
