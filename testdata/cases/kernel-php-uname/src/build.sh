#!/bin/sh
set -eu
mkdir -p out
php compile.php
