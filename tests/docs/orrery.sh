#!/bin/sh
# Stands in for `orrery` in a page's examples. A command that serves until it is stopped returns as soon as it
# listens, and is stopped by the next such command, or by `orrery --stop`.
server=$DOCS_STATE/server

stop_server() {
    [ -f "$server.pid" ] || return 0
    [ -s "$server.status" ] || kill -INT "$(cat "$server.pid")"
    until [ -s "$server.status" ]; do sleep 0.02; done
    status=$(cat "$server.status")
    [ "$status" = 0 ] || cat "$server.err" >&2
    rm "$server".*
    return "$status"
}

start_server() {
    : >"$server.out"
    (
        "$DOCS_ORRERY" "$@" &
        echo $! >"$server.pid"
        wait $!
        echo $? >"$server.status"
    ) </dev/null >"$server.out" 2>"$server.err" &
    until [ -s "$server.pid" ] && grep -q '^listening on' "$server.out" || [ -s "$server.status" ]; do
        sleep 0.02
    done
    cat "$server.out"
    [ ! -s "$server.status" ] || stop_server
}

case " $* " in
" --stop ") stop_server ;;
*" --help "* | " bot "*--connect*) exec "$DOCS_ORRERY" "$@" ;;
" bot "*) exec "$DOCS_ORRERY" "$@" --connect "$ORRERY_LISTEN" ;;
" serve "*--ticks*) stop_server && exec "$DOCS_ORRERY" "$@" ;;
" serve "* | " view "*) stop_server && start_server "$@" ;;
*) exec "$DOCS_ORRERY" "$@" ;;
esac
