#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
guard=CRANK_H_$$

printf '#ifndef %s\n#define %s\n#endif\n' "$guard" "$guard" > "$tmp/crank.h"
cp "$tmp/crank.h" out/
