# Starts servers on loopback. start_servers starts those that the tests use, names them in the environment, and stops them on exit.

worlds=(django kubernetes prometheus gitea alertmanager)

# free_port prints a port that is free, as are the two after it, which Kubernetes takes for etcd.
free_port() {
  python3 - <<'PYTHON'
import socket
while True:
    first = socket.create_server(("127.0.0.1", 0))
    port = first.getsockname()[1]
    try:
        for step in (1, 2):
            socket.create_server(("127.0.0.1", port + step)).close()
    except (OSError, OverflowError):
        continue
    print(port)
    break
PYTHON
}

# world_script NAME prints the script that starts and stops a server filled with generated data.
world_script() {
  local shared=${SHARED:-../shared}
  case $1 in
  django) echo "$shared/worlds/drf_world.py" ;;
  kubernetes) echo "$shared/worlds/k8s_world.py" ;;
  prometheus) echo "$shared/worlds/prometheus_world.py" ;;
  gitea) echo "$shared/gitea/gitea_world.py" ;;
  alertmanager) echo bench/answers/alertmanager_world.py ;;
  esac
}

# start_world NAME FOLDER [SEED] starts a server that install_world has installed. It lives in FOLDER/NAME, where `env` has its
# address and credentials, and `questions.jsonl` has questions with their true answers.
start_world() {
  python3 "$(world_script "$1")" up "$2/$1" --port "$(free_port)" --seed "${3:-1}" && echo "${3:-1}" >"$2/$1/seed"
}

# stop_world NAME FOLDER stops it, if it was started, and deletes its data.
stop_world() {
  [ -n "$(world_script "$1")" ] && [ -d "$2/$1" ] || return 0
  python3 "$(world_script "$1")" down "$2/$1" || true
  rm -rf "${2:?}/$1"
}

# PostgreSQL will not run as root.
as_database_owner() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi; }

# start_postgres starts PostgreSQL alone, and stops it on exit. It waits for the disk only with fsync=on.
start_postgres() {
  scratch=$(mktemp -d)
  chmod 755 "$scratch"
  postgres_bin=$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  trap stop_servers EXIT

  local port
  port=$(free_port)
  mkdir "$scratch/postgres"
  [ "$(id -u)" != 0 ] || chown postgres "$scratch/postgres"
  as_database_owner "$postgres_bin/initdb" -D "$scratch/postgres" -U postgres -A trust -E UTF8 --no-sync >/dev/null
  as_database_owner "$postgres_bin/pg_ctl" -D "$scratch/postgres" -l "$scratch/postgres/log" -w -s \
    -o "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=${fsync:-off}" start
  export PARLEY_TEST_POSTGRES="postgres://postgres@127.0.0.1:$port/postgres?sslmode=disable"
}

# restart_postgres BIN FOLDER restarts the server that start_postgres started, as after a crash.
restart_postgres() { as_database_owner "$1/pg_ctl" -D "$2" -l "$2/log" -w -s -m immediate restart; }

start_servers() {
  start_postgres
  start_world gitea "$scratch"
  source "$scratch/gitea/env"
  export GITEA_QUESTIONS="$scratch/gitea/questions.jsonl"

  start_world django "$scratch"
  source "$scratch/django/env"
}

stop_servers() {
  local name
  for name in "${worlds[@]}"; do stop_world "$name" "$scratch" || true; done
  [ ! -f "$scratch/postgres/postmaster.pid" ] || as_database_owner "$postgres_bin/pg_ctl" -D "$scratch/postgres" -s -m immediate stop || true
  rm -rf "$scratch" || true
}
