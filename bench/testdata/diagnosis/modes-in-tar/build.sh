#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
awk -f tables.awk > "$tmp/tables.c"
(cd "$tmp" && cc -O2 -c tables.c)
tar --format=gnu --owner=0 --group=0 --numeric-owner --mtime=@0 -czf out/tables.tar.gz -C "$tmp" tables.o
