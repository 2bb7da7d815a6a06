#!/bin/sh
set -eu
rm -rf out
mkdir out

h=$(hostname)


k=$(uname -r)


echo "$k" > "out/$h.txt"
