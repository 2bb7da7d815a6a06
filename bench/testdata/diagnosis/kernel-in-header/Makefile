out/solver: build/tables.c build/origin.h main.c
	cc -O2 -Ibuild -o $@ main.c build/tables.c
	rm -r build

build/origin.h: | build
	echo '#define ORIGIN "$(shell uname -sr)"' > $@

build/tables.c: tables.awk | build
	awk -f tables.awk > $@

build:
	mkdir build
