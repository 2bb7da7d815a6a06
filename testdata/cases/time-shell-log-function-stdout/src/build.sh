#!/bin/sh
set -e
log() { echo "[$(date '+%F %H:%M')] $*"; }

log typesetting

groff -man tool.1 > tool.ps
