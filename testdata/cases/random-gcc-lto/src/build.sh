#!/bin/sh
set -eu
mkdir -p out

gcc -flto -c -o out/a.o a.c
