#!/bin/sh
set -eu
mkdir -p out
sed s/X/1/ m.in > out/m.py

/usr/bin/python3 -m compileall -q -b -d /usr/lib out
