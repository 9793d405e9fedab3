# shellcheck shell=bash
# Finds the tools that the scripts need, and fetches the missing ones into a cache outside the tree.
# Functions that find something print its path. Progress and errors go to stderr.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${TRIBUTARY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tributary}
[[ $CACHE == /* ]] || CACHE=$PWD/$CACHE
CHDB_VERSION=26.7.3-stable.1

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }
have() { command -v "$1" > /dev/null; }

# serve SIGNAL COMMAND...: becomes COMMAND, which gets SIGNAL when stdin closes.
serve() {
  exec 3<&0
  { cat <&3 && kill "-$1" $$; } > /dev/null 2>&1 &
  exec "${@:2}" < /dev/null 3<&-
}

# cached DIRECTORY COMMAND...: has COMMAND fill DIRECTORY, unless an earlier run completed it.
# Concurrent runs take turns, and the lock ends with the process that holds it.
cached() {
  local directory=$1
  shift
  [[ ! -e $directory/.complete ]] || return 0
  mkdir -p "$(dirname "$directory")" || return
  (
    if have flock; then flock 9; else perl -e 'flock(STDOUT, 2) or die "flock: $!\n"' >&9; fi || exit
    [[ ! -e $directory/.complete ]] || exit 0
    rm -rf "$directory"
    "$@" >&2 < /dev/null && touch "$directory/.complete"
  ) 9> "$directory.lock"
}

# conda_env NAME SPEC...: the prefix of an environment that holds these conda-forge packages.
conda_env() {
  local prefix
  prefix=$CACHE/conda/$1-$(printf '%s\n' "${@:2}" | cksum | cut -d' ' -f1)
  cached "$prefix" create_conda_env "$prefix" "${@:2}" || return
  echo "$prefix"
}

create_conda_env() {
  local prefix=$1 tool
  shift
  for tool in micromamba mamba conda; do
    have $tool || continue
    say "Fetching from conda-forge: $*"
    CONDA_PKGS_DIRS=$CACHE/conda/packages \
      $tool create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" ||
      die "$tool could not install: $*"
    return
  done
  die "micromamba (or mamba, or conda) is not on PATH. It is needed to fetch these conda-forge packages: $*"
}

# conda_program PROGRAM [SPEC...]: a program from conda-forge. The package's name defaults to the program's.
conda_program() {
  local program=$1 prefix
  shift
  prefix=$(conda_env "$program" "${@:-$program}") || return
  [[ -x $prefix/bin/$program ]] || die "$program is not in the conda-forge package ${*:-$program}"
  echo "$prefix/bin/$program"
}

# find_jdk [VERSION]: the home of that JDK, by default 25.
find_jdk() {
  local version=${1:-25} home on_path='' prefix
  if have javac; then on_path=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")"); fi
  for home in "${JAVA_HOME:-}" "$on_path" /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home \
    "$HOME"/.sdkman/candidates/java/* "$HOME"/.jdks/*; do
    if [[ -x $home/bin/javac ]] && grep -qsE "^JAVA_VERSION=\"${version}[.\"]" "$home/release"; then
      echo "$home"
      return
    fi
  done
  say "No JDK $version is installed (JAVA_HOME can name one), so the one from conda-forge is used."
  prefix=$(conda_env jdk "openjdk=$version") || return
  echo "$prefix/lib/jvm"
}

# Puts JDK 25 in JAVA_HOME and first on PATH.
use_jdk() {
  JAVA_HOME=$(find_jdk) || exit
  export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH
}

find_maven() { command -v mvn || conda_program mvn 'maven>=3.9,<4'; }

# maven ARGUMENT...: runs Maven on this project with JDK 25.
maven() {
  local mvn
  use_jdk
  mvn=$(find_maven) || exit
  (cd "$ROOT" && "$mvn" --batch-mode --no-transfer-progress "$@")
}

# maven_jars NAME: a directory of the jars that scripts/backends/NAME/pom.xml depends on.
maven_jars() {
  local pom=$ROOT/scripts/backends/$1/pom.xml directory
  directory=$CACHE/$1-jars-$(cksum < "$pom" | cut -d' ' -f1)
  cached "$directory" maven --quiet --file "$pom" org.apache.maven.plugins:maven-dependency-plugin:3.9.0:copy-dependencies \
    -DincludeScope=runtime "-DoutputDirectory=$directory" || return
  echo "$directory"
}

has_native_image() { [[ -n ${GRAALVM_HOME:-} && -x $GRAALVM_HOME/bin/native-image ]] || have native-image; }

# The native binary, if it is built and no source has changed since.
find_binary() {
  local binary
  for binary in "$ROOT"/target/*-runner; do
    [[ -x $binary && -z $(find "$ROOT/pom.xml" "$ROOT/src/main" -newer "$binary" -print -quit) ]] || continue
    echo "$binary"
    return
  done
  return 1
}

# The Python that runs both backends. InfluxDB 3.2 is built on DataFusion 44.
find_backend_python() {
  local prefix
  prefix=$(conda_env backends python=3.12 datafusion=44 pyarrow=19 libarrow-flight) || return
  echo "$prefix/bin/python"
}

# The ClickHouse engine as a shared library, from its makers' npm package.
find_libchdb() {
  local platform directory
  case $(uname -sm) in
    'Linux x86_64') platform=linux-x64-gnu ;;
    'Linux aarch64') platform=linux-arm64-gnu ;;
    'Darwin x86_64') platform=darwin-x64 ;;
    'Darwin arm64') platform=darwin-arm64 ;;
    *) die "the ClickHouse engine has no build for $(uname -sm). Use the servers of compose.yaml." ;;
  esac
  directory=$CACHE/chdb-$CHDB_VERSION-$platform
  cached "$directory" unpack_npm_package "$directory" "@chdb/lib-$platform@$CHDB_VERSION" || return
  echo "$directory/libchdb.so"
}

unpack_npm_package() {
  local directory=$1 package=$2 npm archive
  npm=$(command -v npm || conda_program npm nodejs) || die "npm is not on PATH. It is needed to fetch $package."
  say "Fetching from npm: $package"
  mkdir -p "$directory" && cd "$directory" || return
  archive=$(PATH=$(dirname "$npm"):$PATH "$npm" pack --loglevel=error --ignore-scripts "$package") ||
    die "npm could not fetch $package"
  tar -xzf "$archive" --strip-components=1 && rm "$archive"
}

# run_test_class CLASS ARGUMENT...: compiles the tests and runs a main class among them.
run_test_class() {
  maven --quiet test-compile dependency:build-classpath -Dmdep.outputFile=target/test.classpath >&2 || exit
  use_jdk
  (cd "$ROOT" && TRIBUTARY_CACHE=$CACHE java --add-opens=java.base/java.nio=ALL-UNNAMED \
    --sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED \
    -Djava.util.logging.manager=org.jboss.logmanager.LogManager \
    -cp "target/classes:target/test-classes:$(< target/test.classpath)" "$@")
}
