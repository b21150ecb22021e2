#!/bin/sh
# Serves the race, with its referee and $BOTS bots, and starts again whichever of them dies. Arguments go to
# `orrery serve`. The race is kept in the folder $STATE, so the next run carries it on.
set -eu
here=$(dirname "$0")
orrery=${ORRERY:-orrery}
python=${PYTHON:-python3}
state=${STATE:-$here/../../build/race}

ORRERY_SECRET=$("$orrery" token --new-secret)
export ORRERY_SECRET PYTHONPATH="$here/../../clients/python"
ORRERY_TOKEN=$("$orrery" token --role referee --lifetime 31536000)
export ORRERY_TOKEN

# A log holds its own track, so a changed one needs a new log.
mkdir -p "$state"
cmp -s "$here/race.json" "$state/race.json" || rm -f "$state/race.log.zst"
cp "$here/race.json" "$state"
case " $* " in
*" --record"* | *" --resume"*) ;;
*) set -- --record "$state/race.log.zst" --resume-or-start "$@" ;;
esac

serve() {
    until "$orrery" serve "$here/race.json" --allow-guests --max-players 24 "$@"; do
        [ $? -gt 128 ] || exit # it was not killed, so it would only fail again
        case " $* " in *" --resume"*) ;; *) set -- --resume-or-start "$@" ;; esac
    done
}

keep_running() {
    trap 'kill $! 2>/dev/null; exit' TERM
    while :; do
        "$@" &
        wait $! || :
        sleep 1 &
        wait $!
    done
}

serve "$@" | {
    trap '' INT # Ctrl-C is for the server, whose end then ends the rest
    read -r _ _ address || exit 2
    echo "listening on $address"
    keep_running "$python" "$here/referee.py" "$address" &
    started=$!
    for number in $(seq 1 "${BOTS:-2}"); do
        keep_running "$python" "$here/bot.py" "$address" "bot $number" "$state/bot$number" &
        started="$started $!"
    done
    cat
    # shellcheck disable=SC2086 # a list of ids
    kill $started
    wait
}
