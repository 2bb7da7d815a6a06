#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cargo build -q --offline --release --target-dir "$tmp"
cp "$tmp"/release/build/lever-*/out/units.rs out/
