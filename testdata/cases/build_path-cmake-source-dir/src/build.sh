#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cmake -S . -B "$tmp" >/dev/null
make -s -C "$tmp" >/dev/null
cp "$tmp/gauge" out/
