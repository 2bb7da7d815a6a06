#!/bin/sh
set -eu
mkdir -p out
/usr/bin/python3 - > out/k <<'END'
import platform
print("a")

print(platform.release())
END
