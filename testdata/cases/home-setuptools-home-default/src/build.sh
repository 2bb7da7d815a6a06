#!/bin/sh
set -eu
mkdir -p out
/usr/bin/python3 -B setup.py -q build --build-lib out
