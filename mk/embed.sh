#!/bin/sh
# Usage: embed.sh NAME=PATH...
# Prints the C source of the table that server/ops/embedded.h declares.
set -eu

echo '#include "server/ops/embedded.h"'
echo 'const embedded_file embedded_files[] = {'
for entry in "$@"; do
    path=${entry#*=}
    size=$(wc -c <"$path")
    printf '{"%s", ""\n' "${entry%%=*}"
    od -An -v -to1 "$path" | sed 's/  */\\/g; s/\\$//; s/.*/"&"/'
    printf ', %d},\n' "$size"
done
echo '{NULL, NULL, 0}};'
