#!/bin/sh
set -e
node gen.js
