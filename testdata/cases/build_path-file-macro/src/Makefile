CFLAGS = -O1

out/w: main.c
	gcc $(CFLAGS) -o $@ $(CURDIR)/main.c
