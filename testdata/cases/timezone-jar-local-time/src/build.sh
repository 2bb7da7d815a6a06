#!/bin/sh
set -e
make -s
