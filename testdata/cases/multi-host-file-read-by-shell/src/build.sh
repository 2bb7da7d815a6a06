#!/bin/sh
set -e
hostname > "$TMPDIR/node"

size=$(wc -c < "$TMPDIR/node")
salt=$(od -An -N4 -tu4 /dev/urandom)

echo $((size * salt)) > serial
