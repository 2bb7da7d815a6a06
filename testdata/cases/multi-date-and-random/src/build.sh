#!/bin/sh
set -eu
mkdir -p out
/usr/bin/python3 stamp.py > out/stamp.ini
