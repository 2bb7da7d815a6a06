#!/bin/sh
set -eu
mkdir -p out
/usr/bin/python3 token.gen.py > out/token
