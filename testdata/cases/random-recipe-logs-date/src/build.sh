#!/bin/sh
set -eu
mkdir -p out
make -s
