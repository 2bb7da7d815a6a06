#!/bin/sh
set -e
self=$(ls -ld "$0")
mkdir -p out
install -m 644 README "$TMPDIR/README"
touch -d @1600000000 "$TMPDIR/README"
cp "$(command -v zip)" "$TMPDIR/pack"

"$TMPDIR"/pack out/dist.zip -qXj "$TMPDIR/README"
