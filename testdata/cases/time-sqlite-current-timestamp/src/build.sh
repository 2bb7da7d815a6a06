#!/bin/sh
set -eu
mkdir -p out
sqlite3 out/words.db < schema.sql
sqlite3 out/words.db < rows.sql
