CFLAGS = -O2

out/greeter.tar.gz: out/greeter
	tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=755 -C out -cf out/greeter.tar greeter
	gzip -nf out/greeter.tar

out/greeter: greeter.c out/build.h
	$(CC) $(CFLAGS) -Iout -o $@ greeter.c

out/build.h:
	mkdir -p out
	echo '#define BUILT_ON "$(shell uname -a)"' > $@
