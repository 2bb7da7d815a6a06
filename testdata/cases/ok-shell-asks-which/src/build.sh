#!/bin/sh
set -e; mkdir -p out
if [ -n "${BASH_VERSION-}" ]; then echo "running under bash" >&2; fi
case $(echo "a\tb") in *\\*) e="echo -e";; *) e=echo;; esac
$e "name\tvalue" > out/table
