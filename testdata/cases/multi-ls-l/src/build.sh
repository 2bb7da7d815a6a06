#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
echo a > "$tmp/a"

(cd "$tmp" && ls -l) > out/l
