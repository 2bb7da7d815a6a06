#!/bin/sh
set -eu
mkdir -p out
echo "log: $(date) $(hostname) $(uname -r)"
make -s -j"$(nproc)"
