#!/usr/bin/env bash
# A temporary PostgreSQL server on loopback. A user needs a password only for the database of their own name.
#
#   export CUTLINE_POSTGRES=$(.ci/postgres.sh start)   # installs Debian's package if there is none
#   .ci/postgres.sh stop                               # also deletes its data
set -euo pipefail

port=${CUTLINE_POSTGRES_PORT:-54329}
data_directory=/tmp/cutline-postgres-$port
cd /  # the postgres user may not be able to enter the checkout

find_bin_directory() { find /usr/lib/postgresql -name pg_ctl -printf '%h\n' 2>/dev/null | sort -V | tail -1; }

# PostgreSQL refuses to run as root.
run_postgres_tool() {
    local command=("$(find_bin_directory)/$1" --pgdata "$data_directory" "${@:2}")
    if [ "$(id -u)" = 0 ]; then runuser -u postgres -- "${command[@]}"; else "${command[@]}"; fi
}

is_running() { [ -d "$data_directory" ] && run_postgres_tool pg_ctl status >/dev/null 2>&1; }

start_server() {
    if [ -z "$(find_bin_directory)" ]; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql
    fi
    is_running && return
    rm -rf "$data_directory"
    run_postgres_tool initdb --username postgres --auth trust --encoding UTF8 --no-locale --no-sync
    sed -i '1i host all postgres 127.0.0.1/32 trust\nhost sameuser all 127.0.0.1/32 scram-sha-256' "$data_directory/pg_hba.conf"
    run_postgres_tool pg_ctl start --wait --log "$data_directory/server.log" \
        --options "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
}

case ${1:-} in
    start)
        start_server >&2
        echo "postgresql://postgres@127.0.0.1:$port/postgres"
        ;;
    stop)
        if is_running; then run_postgres_tool pg_ctl stop --mode immediate >&2; fi
        rm -rf "$data_directory"
        ;;
    *)
        echo "Usage: $0 start|stop" >&2
        exit 2
        ;;
esac
