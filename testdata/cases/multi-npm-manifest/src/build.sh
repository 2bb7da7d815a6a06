#!/bin/sh
set -eu
mkdir -p out
npm run -s build
