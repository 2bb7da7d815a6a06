#!/bin/sh
set -eu
mkdir -p out
perl opcodes.pl > out/opcodes.h
