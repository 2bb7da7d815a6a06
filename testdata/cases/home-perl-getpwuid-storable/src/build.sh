#!/bin/sh
set -eu
mkdir -p out
perl Config.PL
