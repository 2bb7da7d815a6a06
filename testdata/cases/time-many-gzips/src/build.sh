#!/bin/sh
set -eu
mkdir -p out
for i in $(seq 200); do echo $i > out/p$i.1; done

for f in out/*.1; do
  gzip -9 "$f"
done
