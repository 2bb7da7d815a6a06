#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
meson setup --buildtype=release "$tmp" >/dev/null
ninja -C "$tmp" >/dev/null
cp "$tmp/dial" out/
