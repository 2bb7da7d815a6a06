#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cmake -G Ninja -S . -B "$tmp" >/dev/null
ninja -C "$tmp" >/dev/null
cp "$tmp/gauge" out/
