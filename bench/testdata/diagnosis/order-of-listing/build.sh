#!/bin/sh
set -eu
mkdir -p out
awk -f tables.awk | cc -O2 -c -x c -o out/tables.o -
/usr/bin/python3 index.py > out/index.txt
