#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
echo a > "$tmp/a"
touch -d '2024-01-01 00:00' "$tmp/a"


tar --format=gnu --owner=0 --group=0 --numeric-owner --mode=644 -cf out/w.tar -C "$tmp" a
