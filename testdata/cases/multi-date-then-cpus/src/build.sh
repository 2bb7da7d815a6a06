#!/bin/sh
set -eu
rm -rf out
mkdir out

d=$(date -u +%F)


n=$(nproc)


echo "$d-$n" > out/a
