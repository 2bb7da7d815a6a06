#!/bin/sh
set -eu
rm -rf out
mkdir out

/usr/bin/python3 gen.py > out/data
