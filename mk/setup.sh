#!/bin/sh
# Usage: setup.sh [--check] GROUP...
# Finds what those groups of mk/packages.txt lack. On Debian and Ubuntu it says so and installs it;
# elsewhere, with --check, or if apt has no package that will do, it names it and fails.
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
    node:*) [ "$(node --version | sed 's/^v//; s/\..*//')" -ge "${1#node:}" ] ;;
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

missing() { # GROUP...: prints the package, the test and the description of each thing that is missing
    for wanted in "$@"; do
        grep -q "^$wanted " "$list" || { echo "setup: no group '$wanted' in $list" >&2 && exit 2; }
        grep "^$wanted " "$list" | while read -r _ test package description; do
            is_present "$test" "$package" || echo "$package $test $description"
        done
    done
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

packaged_version() { # PACKAGE: its first number, or nothing if apt knows of none
    LC_ALL=C apt-cache policy "$1" 2>/dev/null | sed -n 's/^ *Candidate: \([0-9]*:\)\{0,1\}\([0-9][0-9]*\).*/\2/p'
}

# What apt has in too old a version, as Ubuntu 22.04 has Node.js 12. With "absent", also what it lacks.
beyond_apt() {
    echo "$lacking" | grep -v '^- ' | while read -r package test description; do
        version=$(packaged_version "$package")
        case $version,$test in
        ,*) [ "${1:-}" != absent ] ;;
        *,node:*) [ "$version" -ge "${test#node:}" ] ;;
        esac || echo "$package $test $description"
    done
}

fail() { # LIST ADVICE
    echo "Orrery needs these, and they are missing:"
    echo "$1" | sort -u | sed 's/^[^ ]* [^ ]* /  - /'
    case $1 in *" node:"*) ! command -v node >/dev/null || echo "The node on PATH is $(node --version)." ;; esac
    echo "$2"
    exit 1
} >&2

require_apt_can_supply() {
    beyond=$(beyond_apt "$@")
    [ -z "$beyond" ] || fail "$beyond" "Nothing was installed, as apt cannot supply those here. Get them from their makers."
}

lacking=$(missing "$@")
[ -n "$lacking" ] || exit 0
packages=$(echo "$lacking" | cut -d' ' -f1 | sed '/^-$/d' | sort -u | xargs)
if [ -z "$packages" ] || [ -z "$has_apt" ]; then
    fail "$lacking" "Install them with your system's package manager, or from the addresses given."
fi
require_apt_can_supply
if [ $install = no ] || { [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; }; then
    fail "$lacking" "Install them with: sudo apt-get install $packages"
fi

echo "Installing what is missing, with apt-get as root: $packages" >&2
as_root apt-get update -qq >&2 || echo "setup: could not refresh every package list; trying anyway" >&2
require_apt_can_supply absent
# shellcheck disable=SC2086 # a list of words
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >&2
exec "$0" --check "$@"
