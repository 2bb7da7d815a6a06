#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
top=$PWD
cp -r parts "$tmp"; chmod -R u=rwX,go=rX "$tmp"; find "$tmp" -exec touch -d @1700000000 {} +

(cd "$tmp" && TZ=UTC zip -qrX "$top/out/w.zip" parts)
