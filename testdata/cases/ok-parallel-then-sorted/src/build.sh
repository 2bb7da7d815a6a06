#!/bin/sh
set -e; mkdir -p out
for n in 1 2 3 4 5 6 7 8 9 10 11 12; do (seq $n | cksum >> sums) & done; wait
LC_ALL=C sort sums > out/sums; rm sums
