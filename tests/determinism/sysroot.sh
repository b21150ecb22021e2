#!/bin/sh
# Usage: sysroot.sh DEBIAN_ARCHITECTURE DIRECTORY
# Unpacks the program's libraries for another processor, unless they are there. It keeps package lists of its
# own, because installing foreign packages through multiarch can remove the host's. It needs no root.
set -eu

architecture=$1
root=$2
packages=$(awk '$1 == "build" && $3 ~ /-dev$/ && $3 != "libc6-dev" { print $3 }' mk/packages.txt)
[ "$(cat "$root/packages" 2>/dev/null)" != "$packages" ] || exit 0

work=$root.partial
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/root"
: >"$work/status"

# Ubuntu keeps other processors on another host, and third-party sources rarely have them at all.
# shellcheck source=/dev/null
. /etc/os-release
set --
if [ "$ID" = ubuntu ]; then
    echo "deb http://ports.ubuntu.com/ubuntu-ports $VERSION_CODENAME main universe" >"$work/sources.list"
    set -- -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
fi
set -- "$@" -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
    -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" -o Dir::Cache="$work" \
    -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none

echo "Fetching the $architecture libraries into $root" >&2
apt-get "$@" update || echo "sysroot: some package lists are missing; trying anyway" >&2
# shellcheck disable=SC2086 # a list of words
apt-get "$@" install --download-only --no-install-recommends -y $packages
for package in "$work"/archives/*.deb; do
    dpkg -x "$package" "$work/root"
done

# An absolute link would lead out of the tree, to the host's libraries.
find "$work/root" -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
done
for merged in lib lib64; do
    [ -e "$work/root/$merged" ] || ln -s "usr/$merged" "$work/root/$merged"
done
echo "$packages" >"$work/root/packages"
rm -rf "$root"
mv "$work/root" "$root"
rm -rf "$work"
