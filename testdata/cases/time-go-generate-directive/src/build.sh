#!/bin/sh
set -eu
mkdir -p out
export GOFLAGS=-buildvcs=false GOTOOLCHAIN=local GOPROXY=off CGO_ENABLED=0
go generate .
