#!/bin/sh
set -eu
mkdir -p out
awk -f tables.awk > tables.c
cc -O2 -g -shared -fPIC -o out/libtables.so tables.c
rm tables.c
