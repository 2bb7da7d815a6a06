#!/bin/sh
set -eu
mkdir -p out

env > out/env.txt
