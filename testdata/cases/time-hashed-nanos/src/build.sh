#!/bin/sh
set -eu
mkdir -p out

id=$(date +%s%N | md5sum | cut -c1-8)

echo "id $id" > out/id
