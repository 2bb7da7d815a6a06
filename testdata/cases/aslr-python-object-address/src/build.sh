#!/bin/sh
set -eu
mkdir -p out
/usr/bin/python3 doc.py > out/api.txt
