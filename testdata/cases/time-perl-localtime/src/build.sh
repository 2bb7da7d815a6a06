#!/bin/sh
set -eu
mkdir -p out
./mkdoc > out/manual.html
