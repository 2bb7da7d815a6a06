#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
d=w-$(date -u +%Y%m%d)

mkdir "$tmp/$d"; echo a > "$tmp/$d/a"; echo b > "$tmp/$d/b"
tar --format=gnu --sort=name --mtime=@1700000000 --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX -czf out/w.tgz -C "$tmp" "$d"
