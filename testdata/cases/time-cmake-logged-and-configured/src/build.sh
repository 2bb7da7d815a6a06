#!/bin/sh
set -e
cmake -S . -B "$TMPDIR/b"
cp "$TMPDIR/b/v" out
