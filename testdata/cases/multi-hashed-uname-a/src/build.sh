#!/bin/sh
set -eu
mkdir -p out

id=$(uname -a | cksum | cut -d' ' -f1)

echo "id $id" > out/id
