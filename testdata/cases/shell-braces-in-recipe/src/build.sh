#!/bin/sh
set -e; mkdir -p out
make -s
