#!/bin/sh
set -e
python3 -B facts.py "$TMPDIR/facts"
mkdir -p out
perl serial.pl "$TMPDIR/facts" > out/serial
