#!/bin/sh
set -e
python3 -B gen.py > report.txt 2>&1
