#!/bin/sh
set -e; mkdir -p out
env -i date -u -d @1700000000 +%FT%T > out/a
env -i TZ=UTC /usr/bin/python3 -c 'import time; print(time.ctime(1700000000))' > out/b
env -i TZ=Etc/UTC date -d @0 +%H%Z > out/c; echo "zone: $(readlink /etc/localtime)"
