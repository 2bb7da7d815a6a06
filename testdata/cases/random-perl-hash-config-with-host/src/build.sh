#!/bin/sh
set -e
hostname > "$TMPDIR/h"
perl gen.pl "$TMPDIR/h" > out
