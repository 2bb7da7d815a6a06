#!/bin/sh
set -eu
mkdir -p out
/usr/bin/python3 -B setup.py -q egg_info --egg-base out
