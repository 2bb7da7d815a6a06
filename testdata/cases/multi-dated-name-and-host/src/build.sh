#!/bin/sh
set -eu
mkdir -p out
d=w-$(date -u +%Y%m%d)


hostname > "out/$d.txt"
