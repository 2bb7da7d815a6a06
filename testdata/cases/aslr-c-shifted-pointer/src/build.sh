#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
gcc -o "$tmp/dot" dot.c
"$tmp/dot" > out/graph.dot
