#!/bin/sh
set -e
echo "kernel $(uname -r)"
hostname > "$TMPDIR/licence"

mkdir -p out
python3 -B mask.py "$TMPDIR/licence" > out/licence.key
