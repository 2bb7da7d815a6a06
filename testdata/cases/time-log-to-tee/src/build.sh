#!/bin/sh
set -e
echo "started $(date)" | tee -a "$TMPDIR/build.log"
echo "started $(date -u)" >> "$TMPDIR/build.log"


groff -man tool.1 > tool.ps
