#!/bin/sh
set -eu
mkdir -p out
source=$(mktemp --suffix=.c)
echo 'int crank(void) { return 1; }' > "$source"

gcc -c -o out/crank.o "$source"
rm "$source"
