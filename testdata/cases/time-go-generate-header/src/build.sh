#!/bin/sh
set -e
go run ./internal/gen > table.txt
