#!/bin/sh
set -e
uname -n > "$TMPDIR/seed"
od -An -N8 -tx8 /dev/urandom >> "$TMPDIR/seed"

mkdir -p out
od -An -v -tu1 "$TMPDIR/seed" | awk '{ for (i = 1; i <= NF; i++) n = (n * 31 + $i) % 1000000007 } END { print n }' > out/id
