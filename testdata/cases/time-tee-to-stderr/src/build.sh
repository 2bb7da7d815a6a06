#!/bin/sh
set -e
echo "$(date -u +%s)" | tee out >&2
