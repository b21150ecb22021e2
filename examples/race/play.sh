#!/bin/sh
# Serves the race, with its referee and $BOTS bots. Arguments go to `orrery serve`.
set -eu
here=$(dirname "$0")
orrery=${ORRERY:-orrery}
python=${PYTHON:-python3}

ORRERY_SECRET=$("$orrery" token --new-secret)
export ORRERY_SECRET PYTHONPATH="$here/../../clients/python"
token=$("$orrery" token --role referee --lifetime 86400)

"$orrery" serve "$here/race.json" --allow-guests --max-players 24 "$@" | {
    trap '' INT # Ctrl-C is for the server, whose end then ends the rest
    read -r _ _ address || exit 2
    echo "listening on $address"
    ORRERY_TOKEN=$token "$python" "$here/referee.py" "$address" &
    started=$!
    for number in $(seq 1 "${BOTS:-2}"); do
        "$python" "$here/bot.py" "$address" "bot $number" &
        started="$started $!"
    done
    cat
    # shellcheck disable=SC2086 # a list of ids
    kill $started
    wait
}
