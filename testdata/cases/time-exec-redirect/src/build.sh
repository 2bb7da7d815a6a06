#!/bin/sh
set -e
exec > out


echo "$(date -u +%s)"
