#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cmake -S . -B "$tmp" >/dev/null
cmake --build "$tmp" >/dev/null
cp "$tmp/gauge" out/
