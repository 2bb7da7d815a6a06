#!/bin/sh
set -eu
mkdir -p out
awk -f expand.awk settings.in > out/settings
