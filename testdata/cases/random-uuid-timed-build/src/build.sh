#!/bin/sh
set -e
date +%s > "$TMPDIR/start"
mkdir -p out

echo "id=$(cat /proc/sys/kernel/random/uuid)" > out/id

echo "took $(( $(date +%s) - $(cat "$TMPDIR/start") )) s"
