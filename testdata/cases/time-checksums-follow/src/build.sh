#!/bin/sh
set -eu
mkdir -p out
cat > out/NOTICE <<END
Crank
# Copyright $(date +%Y) the authors
END
cd out
sha256sum NOTICE > SHA256SUMS
