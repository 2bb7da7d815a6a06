#!/bin/sh
set -e
umask 022
mkdir -p root/etc out
for i in 1 2 3; do echo $i > root/etc/f$i; done
(cd root && find . | LC_ALL=C sort | cpio -o -H newc -R 0:0 --quiet) > out/initrd
