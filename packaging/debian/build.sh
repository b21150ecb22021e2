#!/bin/sh
# Usage: build.sh TREE VERSION OUTPUT_DIRECTORY
# Makes a Debian package from TREE, into which `make install PREFIX=/usr` has been run.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
tree=$(cd "$1" && pwd)
architecture=$(dpkg --print-architecture)
umask 022

install -D -m 644 "$here/orrery.service" "$tree/usr/lib/systemd/system/orrery.service"
install -D -m 640 "$here/orrery.default" "$tree/etc/default/orrery"
mv "$tree/usr/share/doc/orrery/LICENSE" "$tree/usr/share/doc/orrery/copyright"
gzip -9n "$tree/usr/share/man/man1/orrery.1"
binaries=$(cd "$tree" && find usr/bin usr/lib usr/libexec -type f \( -name orrery -o -name 'orrery-physics*' -o -name '*.so.*' \))

# dpkg-shlibdeps insists on a debian/control in the directory where it runs.
mkdir "$tree/DEBIAN" "$tree/debian"
: >"$tree/debian/control"
# shellcheck disable=SC2086 # a list of paths with no spaces
depends=$(cd "$tree" && strip --strip-unneeded $binaries && dpkg-shlibdeps -O $binaries)
rm -r "$tree/debian"

cat >"$tree/DEBIAN/control" <<END
Package: orrery
Version: $2
Architecture: $architecture
Maintainer: ${MAINTAINER:-The Orrery authors}
Installed-Size: $(du -sk "$tree" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: libcjson-dev, zstd
Section: games
Priority: optional
Description: deterministic game server for worlds of planets
 A headless server for players, cars and crates on spherical worlds. A match's
 log replays to the same bits on any machine. The package also holds the
 simulation, the client and the client core as C libraries.
END
echo /etc/default/orrery >"$tree/DEBIAN/conffiles"
echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
install -m 755 "$here/postinst" "$here/prerm" "$tree/DEBIAN"
dpkg-deb --root-owner-group --build "$tree" "$3/orrery_$2_$architecture.deb"
