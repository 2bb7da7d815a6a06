#!/bin/sh
set -eu
mkdir -p out
bash join.bash
