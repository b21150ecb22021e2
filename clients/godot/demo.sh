#!/bin/sh
# Usage: demo.sh ORRERY COMMAND...
# Serves the demo's two games on a free port for as long as COMMAND runs, which is given it as ORRERY_ADDRESS.
set -eu

program=$(realpath "$1")
shift
folder=$(mktemp -d)
cp scenarios/default.json examples/carball/rules.wasm "$folder"
cp examples/carball/scenario.json "$folder/carball.json"
mkfifo "$folder/output"
(cd "$folder" && exec "$program" serve default.json --scenario carball.json --datagrams --listen 127.0.0.1:0 >output) &
server=$!
trap 'kill $server && wait $server; rm -rf "$folder"' EXIT
trap 'exit 130' INT TERM

exec 3<"$folder/output"
read -r _ _ ORRERY_ADDRESS _ <&3
echo "The demo's server is at $ORRERY_ADDRESS"
export ORRERY_ADDRESS
"$@"
