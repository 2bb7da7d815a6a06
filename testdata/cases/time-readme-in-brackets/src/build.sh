#!/bin/sh
set -e
{ cat NOTICE; date -u +%F; } > out.txt
