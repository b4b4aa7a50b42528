# shellcheck shell=bash
# A throw-away PostgreSQL on loopback, named by VENIA_TEST_POSTGRES.

# Prints the folder of the server's programs, which Debian keeps off PATH.
postgres_programs() {
  local initdb
  initdb=$(command -v initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1) &&
    dirname "$initdb"
}

# PostgreSQL refuses to run as root.
postgres_run() {
  local command=("$(postgres_programs)/$1" "${@:2}")
  ((EUID != 0)) || command=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "${command[@]}")
  (cd "$postgres_folder" && "${command[@]}" >/dev/null)
}

free_port() {
  node -e 'const probe = net.createServer().listen(0, "127.0.0.1", () => {
    console.log(String(probe.address().port));
    probe.close();
  })'
}

start_postgres() {
  local port password
  port=$(free_port)
  password=$(node -p 'crypto.randomUUID()')
  postgres_folder=$(mktemp -d)
  echo "$password" >"$postgres_folder/password"
  ((EUID != 0)) || chown -R nobody "$postgres_folder"

  postgres_run initdb --pgdata data --username postgres --auth scram-sha-256 --pwfile password \
    --encoding UTF8 --no-locale --no-sync
  postgres_run pg_ctl start --pgdata data --log log --wait \
    --options "-h 127.0.0.1 -p $port -c unix_socket_directories= -c fsync=off" ||
    fail "PostgreSQL did not start: $(cat "$postgres_folder/log")"
  export VENIA_TEST_POSTGRES=postgres://postgres:$password@127.0.0.1:$port/postgres
}

stop_postgres() {
  [[ -n ${postgres_folder:-} ]] || return 0
  postgres_run pg_ctl stop --pgdata data --mode immediate || true
  rm -rf "$postgres_folder"
}
