#!/bin/sh
set -eu
mkdir -p out
autoconf
./configure -q
make -s
rm -rf autom4te.cache config.log config.status configure Makefile
