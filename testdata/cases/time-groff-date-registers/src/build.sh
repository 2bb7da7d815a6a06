#!/bin/sh
set -eu
mkdir -p out
groff -Tascii -man lathe.1 > out/lathe.txt
