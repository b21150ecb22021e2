#!/bin/sh
# Usage: fetch.sh DIRECTORY
# Makes DIRECTORY/godot from Debian's unstable suite, the only one with Godot 4, on the machine's own mirror.
set -eu

root=$1
mkdir -p "$(dirname "$root")"
exec 9>"$root.lock"
flock 9
[ ! -x "$root/godot" ] || exit 0

# shellcheck disable=SC2016 # apt expands it
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 2>/dev/null |
    grep -m1 '/debian/$' || true)}
if [ -z "$mirror" ]; then
    echo "This machine has no Debian mirror to fetch Godot from. Get Godot 4.6 or later from" >&2
    echo "https://godotengine.org and pass GODOT=/path/to/it, or set DEBIAN_MIRROR." >&2
    exit 1
fi

# Godot draws with the host's graphics drivers, and these would double the download.
SOURCE="deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" \
    OMIT='^(mesa-libgallium|libllvm|libz3)' mk/unpack.sh "$root" "$(dpkg --print-architecture)" godot patchelf

# The editor starts games by running its own file again, so a wrapper round the loader would not do.
libraries=$(dirname "$root"/usr/lib/*/libc.so.6)
loader=$(echo "$libraries"/ld-linux*)
patch() {
    "$loader" --library-path "$libraries" "$root/usr/bin/patchelf" "$@"
}
for file in "$root/usr/bin/godot" "$libraries"/libpulse.so.0 "$libraries"/pulseaudio/*.so; do
    patch --force-rpath --set-rpath "$libraries:$libraries/pulseaudio" "$file"
done
patch --set-interpreter "$loader" "$root/usr/bin/godot"
ln -s usr/bin/godot "$root/godot"
