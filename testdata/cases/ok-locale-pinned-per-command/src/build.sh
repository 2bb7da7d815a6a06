#!/bin/sh
set -e; mkdir -p out
printf 'zebra\nTitle\nivy\n' | LC_ALL=C tr a-z A-Z | LC_ALL=C sort > out/words
/usr/bin/python3 -c "open('out/a', 'w', encoding='utf-8').write('Zo\u00eb'.upper())"
