#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
for f in lib/*.c; do gcc -c -o "$tmp/$(basename "$f" .c).o" "$f"; done

objects=$(find "$tmp" -name '*.o')

ar rcD out/libw.a $objects
