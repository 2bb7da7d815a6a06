#!/bin/sh
set -eu
mkdir -p out

id=$(date +%s | md5sum | cut -c1-8)

echo "id $id" > out/id
