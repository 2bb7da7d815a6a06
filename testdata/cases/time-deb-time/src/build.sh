#!/bin/sh
set -eu
mkdir -p out
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
umask 022
mkdir -p "$tmp/p/DEBIAN" "$tmp/p/usr"; echo a > "$tmp/p/usr/a"
printf 'Package: w\nVersion: 1\nArchitecture: all\nMaintainer: a <a@b.c>\nDescription: w\n' > "$tmp/p/DEBIAN/control"

dpkg-deb --root-owner-group -Zgzip --build "$tmp/p" out/w.deb
