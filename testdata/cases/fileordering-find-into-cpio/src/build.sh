#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cp -r files "$tmp/root"
chmod -R u=rwX,go=rX "$tmp/root"
find "$tmp/root" -exec touch -d @1700000000 {} +
top=$PWD
cd "$tmp/root"

find . -type f | cpio --quiet -o -H newc -R 0:0 --reproducible > "$top/out/initrd.cpio"
