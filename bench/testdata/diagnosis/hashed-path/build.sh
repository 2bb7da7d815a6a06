#!/bin/sh
set -eu
mkdir -p out
id=$(pwd | sha256sum | cut -c1-16)
awk -f tables.awk > tables.c
cc -O2 -c -o out/tables.o tables.c
rm tables.c
echo "cache-key: $id" > out/tables.info
