#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
javac -d "$tmp" Gen.java
java -cp "$tmp" Gen > out/build.properties
