#!/bin/sh
set -e
hostname > "$TMPDIR/where"
mkdir -p out
python3 -B gen.py "$TMPDIR/where"
