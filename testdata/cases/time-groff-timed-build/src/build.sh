#!/bin/sh
set -e
start=$(date +%s)
mkdir -p out
echo "started on $(date)"

groff -man -Tps tool.1 > out/tool.ps

echo "done in $(( $(date +%s) - start )) s"
