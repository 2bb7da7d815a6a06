#!/bin/sh
set -eu
mkdir -p out
cp m.py out/

/usr/bin/python3 -m compileall -q -b --invalidation-mode checked-hash "$PWD/out"
