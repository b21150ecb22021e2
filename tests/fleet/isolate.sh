#!/bin/sh
# Usage, as root: isolate.sh ORRERY NOMAD
# Runs the fleet's test as the user nobody, in a network with nothing but loopback and a process namespace of its
# own. When the test ends, however it ends, the kernel ends all that it started and drops both namespaces.
set -eu

stage=$(mktemp -d /tmp/orrery-fleet-XXXXXX)
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM HUP

# That user may not be able to read the checkout.
mkdir "$stage/bin" "$stage/tmp"
cp "$1" "$stage/bin/orrery"
cp "$2" "$stage/bin/nomad"
tar -C "$(dirname "$0")/../.." -c clients/python deploy examples scenarios \
    tests/__init__.py tests/fleet tests/support | tar -C "$stage" -x
chown -R nobody "$stage"
cd "$stage"

# shellcheck disable=SC2016 # for the inner shell
env -i PATH="$stage/bin:/usr/sbin:/usr/bin:/sbin:/bin" HOME="$stage" TMPDIR="$stage/tmp" ORRERY="$stage/bin/orrery" \
    unshare --net --pid --mount-proc --kill-child sh -ec '
        ip link set lo up
        exec setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups --no-new-privs --pdeathsig KILL \
            timeout --foreground 600 python3 -u -m unittest tests/fleet/test_fleet.py'
