#!/bin/sh
set -e
cmake -S . -B "$TMPDIR/b"
