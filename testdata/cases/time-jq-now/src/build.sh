#!/bin/sh
set -eu
mkdir -p out
jq -S -f stamp.jq manifest.json > out/manifest.json
