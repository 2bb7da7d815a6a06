#!/bin/sh
set -eu
rm -rf out
mkdir out

ls -U parts > out/a


[ "$(nproc)" = 1 ] || echo smp.txt >> out/a
