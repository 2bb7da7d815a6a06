#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
top=$PWD
echo a > "$tmp/a"; chmod 644 "$tmp/a"; touch -d @1700000000 "$tmp/a"

(cd "$tmp" && zip -qX "$top/out/w.zip" a)
