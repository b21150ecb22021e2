#!/bin/sh
# Usage: setup.sh [--check] GROUP...
# Finds what those groups of mk/packages.txt lack. On Debian and Ubuntu it says so and installs it;
# elsewhere, or with --check, it names it and fails.
set -eu

list=$(dirname "$0")/packages.txt
install=yes
if [ "${1:-}" = --check ]; then
    install=no
    shift
fi
has_apt=$(command -v apt-get || true)

is_present() { # TEST PACKAGE
    case $1 in
    run:cc) ${CC:-cc} --version ;;
    run:*) command -v "${1#run:}" ;;
    module:*) ${PKG_CONFIG:-pkg-config} --exists "${1#module:}" ;;
    header:*)
        # shellcheck disable=SC2086 # CPPFLAGS is a list of words
        echo "#include <${1#header:}>" | ${CC:-cc} ${CPPFLAGS:-} -E -x c -
        ;;
    # With no dpkg to ask, the tool that needs it gives the error.
    deb) [ -z "$has_apt" ] || dpkg-query -W -f '${Status}' "$2" | grep 'ok installed' ;;
    *) false ;;
    esac >/dev/null 2>&1
}

missing() { # GROUP...: prints the package and the description of each thing that is missing
    for wanted in "$@"; do
        grep -q "^$wanted " "$list" || { echo "setup: no group '$wanted' in $list" >&2 && exit 2; }
        grep "^$wanted " "$list" | while read -r _ test package description; do
            is_present "$test" "$package" || echo "$package $description"
        done
    done
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

lacking=$(missing "$@")
[ -n "$lacking" ] || exit 0
packages=$(echo "$lacking" | cut -d' ' -f1 | sed '/^-$/d' | sort -u | xargs)
[ -n "$packages" ] || has_apt=

if [ $install = yes ] && [ -n "$has_apt" ] && { [ "$(id -u)" = 0 ] || command -v sudo >/dev/null; }; then
    echo "Installing what is missing, with apt-get as root: $packages" >&2
    as_root apt-get update -qq >&2 || echo "setup: could not refresh every package list; trying anyway" >&2
    # shellcheck disable=SC2086 # a list of words
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >&2
    exec "$0" --check "$@"
fi

{
    echo "Orrery needs these, and they are missing:"
    echo "$lacking" | sort -u | sed 's/^[^ ]* /  - /'
    if [ -n "$has_apt" ]; then
        echo "Install them with: sudo apt-get install $packages"
    else
        echo "Install them with your system's package manager, or from the addresses given."
    fi
} >&2
exit 1
