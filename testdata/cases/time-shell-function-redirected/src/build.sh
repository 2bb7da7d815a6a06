#!/bin/sh
set -e
stamp() {
  echo "$(date -u +%s)"
}
echo "log $(date +%s)"

stamp > out
