#!/bin/sh
set -eu
rm -rf out
mkdir out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

h=$(hostname)


k=$(uname -r)


echo "$k" > "$tmp/$h"
tar --format=gnu --sort=name --mtime=@1700000000 --owner=0 --group=0 --numeric-owner --mode=go-w -cf out/a.tar -C "$tmp" .
