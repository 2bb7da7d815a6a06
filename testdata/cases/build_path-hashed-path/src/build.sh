#!/bin/sh
set -eu
mkdir -p out
echo "building with $(nproc) jobs on $(uname -sr)"

id=$(pwd | sha1sum | cut -c1-12)

echo "namespace crank_$id {}" > out/namespace.h
