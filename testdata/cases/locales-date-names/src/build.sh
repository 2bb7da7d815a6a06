#!/bin/sh
set -eu
mkdir -p out

when=$(date -u -d @1700000000 '+%A %d %B %Y')

echo ".TH W 1 \"$when\"" > out/w.1
