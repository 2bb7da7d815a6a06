#!/bin/sh
set -eu
mkdir -p out
company=Crank
author=$(whoami)

printf 'CompanyName=%s\nAuthor=%s\nLanguage=neutral\n' "$company" "$author" | iconv -t UTF-16LE > out/version.res
