#!/bin/sh
set -eu
mkdir -p out
tclsh mkinfo.tcl out/info.h
