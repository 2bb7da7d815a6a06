#!/bin/sh
set -eu
rm -rf out
mkdir out

perl gen.pl > out/a
