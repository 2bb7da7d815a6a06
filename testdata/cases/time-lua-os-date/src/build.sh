#!/bin/sh
set -eu
mkdir -p out
lua5.4 rockspec.lua > out/meta.lua
