#!/bin/sh
set -e
log() {
  printf '%s %s\n' "$(date '+%F %H:%M')" "$*" >&2
}

log typesetting
groff -man tool.1 > tool.ps
log done
