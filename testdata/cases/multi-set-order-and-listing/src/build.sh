#!/bin/sh
set -eu
mkdir -p out
python3 gen.py > out/ops.h
