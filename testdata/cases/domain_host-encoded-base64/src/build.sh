#!/bin/sh
set -eu
mkdir -p out
licence="product=crank;seats=5;issued-on=$(hostname);expires=never;note=the quick brown fox jumps over the lazy dog"

printf '%s' "$licence" | base64 > out/licence.key
