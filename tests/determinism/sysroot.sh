#!/bin/sh
# Usage: sysroot.sh DEBIAN_ARCHITECTURE DIRECTORY
# Unpacks the program's libraries for another processor, unless they are there.
set -eu

# Ubuntu keeps other processors on another host, and third-party sources rarely have them at all.
# shellcheck source=/dev/null
. /etc/os-release
[ "$ID" != ubuntu ] || export SOURCE="deb http://ports.ubuntu.com/ubuntu-ports $VERSION_CODENAME main universe"

awk '$1 == "build" && $3 ~ /-dev$/ && $3 != "libc6-dev" { print $3 }' mk/packages.txt | xargs mk/unpack.sh "$2" "$1"
