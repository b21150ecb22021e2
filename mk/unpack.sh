#!/bin/sh
# Usage: [SOURCE='deb ...'] [OMIT=REGEX] unpack.sh DIRECTORY DEBIAN_ARCHITECTURE PACKAGE...
# Unpacks packages and all that they depend on, but for those that OMIT matches, unless they are there. They come
# from the machine's own sources, or from SOURCE. It keeps package lists of its own, because installing packages of
# another processor or suite can remove the host's. It needs no root.
set -eu

root=$1
architecture=$2
shift 2
packages=$*
[ "$(cat "$root/packages" 2>/dev/null)" != "$packages" ] || exit 0

work=$root.partial
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/root"
: >"$work/status"

set -- -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
    -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" -o Dir::Cache="$work" \
    -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none
if [ -n "${SOURCE:-}" ]; then
    echo "$SOURCE" >"$work/sources.list"
    set -- "$@" -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
fi

echo "Fetching for $architecture into $root: $packages" >&2
apt-get "$@" update || echo "unpack: some package lists are missing; trying anyway" >&2
# shellcheck disable=SC2086 # a list of words
apt-get "$@" install --simulate --no-install-recommends $packages >"$work/plan"
awk '$1 == "Inst" { print $2 }' "$work/plan" | grep -Ev "${OMIT:-^$}" |
    (cd "$work/archives" && xargs apt-get "$@" download)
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
