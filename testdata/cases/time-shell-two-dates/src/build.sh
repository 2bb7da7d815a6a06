#!/bin/sh
set -eu
mkdir -p out
started=$(date +%s)
echo "starting at $(date)"
. ./lib/release.sh
printf 'release %s\n' "$(release_id)" > out/RELEASE
echo "took $(($(date +%s) - started)) s"
