#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
meson setup "$tmp" >/dev/null
ninja -C "$tmp" >/dev/null
cp "$tmp/icons.inc" out/
