#!/bin/sh
set -eu
mkdir -p out
/usr/bin/python3 news.py > out/NEWS
