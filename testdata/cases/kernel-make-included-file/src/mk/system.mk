OS := $(shell uname -s)
CPU := $(shell uname -m)

REV := $(shell uname -r | cut -d. -f1,2)

TRIPLE = $(CPU)-$(OS)$(REV)
