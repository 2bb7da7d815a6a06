#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
sed "s/@OS@/$(uname -r)/" Info.java.in > "$tmp/Info.java"
javac -d "$tmp/classes" "$tmp/Info.java"
jar --create --date 2024-01-01T00:00:00Z --file out/crank.jar -C "$tmp/classes" Info.class
