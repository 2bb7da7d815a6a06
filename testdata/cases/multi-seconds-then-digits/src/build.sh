#!/bin/sh
set -eu
rm -rf out
mkdir out

s=$(date +%s)


k=$(uname -r | cksum | cut -c1-3)


echo "$s$k" > out/id
