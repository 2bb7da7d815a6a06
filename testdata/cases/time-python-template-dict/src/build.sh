#!/bin/sh
set -e
python3 -B gen.py > about.html
