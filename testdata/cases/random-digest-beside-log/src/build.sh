#!/bin/sh
set -eu
rm -rf out
mkdir out

started=$(date)
host=$(hostname)

salt=$(od -An -N9 -tx1 /dev/urandom)


echo "$salt" | md5sum > out/id
echo "$started $host" >&2
