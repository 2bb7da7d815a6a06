#!/bin/sh
set -eu
mkdir -p out
echo a > a.txt
/usr/bin/python3 p.py
rm a.txt
