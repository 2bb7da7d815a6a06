#!/bin/sh
set -eu
mkdir -p out
/usr/bin/python3 embed.py > out/root.h
