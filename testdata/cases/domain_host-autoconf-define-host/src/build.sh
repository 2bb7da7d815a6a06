#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cp configure.ac info.txt.in "$tmp"
autoconf -o "$tmp/configure" configure.ac
rm -rf autom4te.cache
src=$PWD
(cd "$tmp" && ./configure -q && cp info.txt "$src/out/")
