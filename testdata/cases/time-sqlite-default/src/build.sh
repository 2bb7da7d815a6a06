#!/bin/sh
set -e
echo "[$(date '+%F %T')] making the database"
sqlite3 app.db < schema.sql
