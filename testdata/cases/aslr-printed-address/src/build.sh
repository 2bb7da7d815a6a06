#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
gcc -o "$tmp/g" g.c
"$tmp/g" > out/h
