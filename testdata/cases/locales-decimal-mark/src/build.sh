#!/bin/sh
set -eu
mkdir -p out
bash scale.sh > out/scale.h
