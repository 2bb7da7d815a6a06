#!/bin/sh
set -eu
mkdir -p out
echo '#define CRANK 1' > out/features.h

if uname -r | grep -q '^[23]\.'; then
    echo '#define NEED_FALLBACK 1' >> out/features.h
fi
