#!/bin/sh
set -eu
mkdir -p out
sample=$(mktemp)
trap 'rm -f "$sample" "$log"' EXIT

# This name is drawn too, and reaches nothing.
log=$(mktemp)
echo started > "$log"
echo "${sample##*/}" | cksum > out/seed
