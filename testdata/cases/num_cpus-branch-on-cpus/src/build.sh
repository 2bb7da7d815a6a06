#!/bin/sh
set -eu
mkdir -p out
mode=serial
if [ "$(getconf _NPROCESSORS_ONLN)" -gt "${FEW:-1}" ]; then
    mode=threaded
fi
echo "mode = $mode" > out/crank.conf
