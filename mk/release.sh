#!/bin/sh
# The releases of mk/releases.txt, from git's history or from the copies in a source archive.
# Usage: release.sh check            fails, saying what to do, unless every release's source is at hand
#        release.sh archive VERSION  writes its source as a tar file
#        release.sh build VERSION    builds its program under $CACHE, once, and prints the tree's path
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)

releases() {
    grep '^[0-9]' "$root/mk/releases.txt"
}

commit_of() {
    releases | awk -v version="$1" '$1 == version { print $3 }' | grep .
}

carried() {
    echo "$root/releases/orrery-$1.tar.gz"
}

require_source() { # VERSION
    commit=$(commit_of "$1")
    if [ -f "$(carried "$1")" ] || git -C "$root" cat-file -e "$commit" 2>/dev/null; then return; fi
    echo "The source of orrery $1 is needed to verify its logs, and commit $commit is not here." >&2
    if [ -e "$root/.git" ]; then
        echo "This clone lacks that history. For a shallow one, run: git fetch --unshallow" >&2
    else
        echo "Use a full git clone, or a source archive from \`make dist\`, which carries it." >&2
    fi
    exit 1
}

archive() {
    require_source "$1"
    if [ -f "$(carried "$1")" ]; then gzip -dc "$(carried "$1")"; else git -C "$root" archive "$commit"; fi
}

# Another compiler, flag or library makes another build.
toolchain() {
    {
        $CC --version && $CC -dumpmachine && echo "${CPPFLAGS:-} ${CFLAGS:-} ${LDFLAGS:-}"
        # shellcheck disable=SC2086 # a list of words
        ${PKG_CONFIG:-pkg-config} --modversion $LIBRARIES
    } | cksum | cut -d' ' -f1
}

build() {
    tree=$CACHE/releases/$1-$(commit_of "$1" | cut -c1-12)-$(toolchain)
    if [ ! -x "$tree/build/orrery" ]; then
        require_source "$1"
        echo "Building orrery $1, once, in $CACHE/releases" >&2
        mkdir -p "$CACHE/releases"
        scratch=$(mktemp -d "$tree.XXXXXX")
        trap 'rm -rf "$scratch"' EXIT
        archive "$1" | tar -x -C "$scratch"
        # The calling make's settings are for today's tree.
        env -u MAKEFLAGS -u MAKELEVEL -u LTO -u SANITIZE -u WERROR -u CCACHE -u EMBED \
            make -C "$scratch" -j"${JOBS:-1}" BUILD=build OPT=-O2 CC="$CC" >/dev/null
        # Another checkout may have got there first.
        [ -x "$tree/build/orrery" ] || { rm -rf "$tree" && mv -T "$scratch" "$tree"; }
    fi
    echo "$tree"
}

case $1 in
check) releases | while read -r version _; do require_source "$version"; done ;;
archive | build) "$1" "$2" ;;
*) exit 2 ;;
esac
