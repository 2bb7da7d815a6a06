#!/bin/sh
set -eu
rm -rf out
mkdir out

day=$(date -u +%F)


salt=$(od -An -N9 -tx1 /dev/urandom)


echo "$day $salt" | md5sum > out/id
