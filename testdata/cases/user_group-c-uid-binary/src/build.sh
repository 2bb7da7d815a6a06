#!/bin/sh
set -eu
mkdir -p out
perl h.pl > out/h
