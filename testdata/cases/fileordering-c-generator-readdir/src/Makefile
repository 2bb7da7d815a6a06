out/levels.o: $(B)/levels.c
	cd $(B) && cc -c -o $(CURDIR)/$@ levels.c

$(B)/levels.c: $(B)/mklevels
	$(B)/mklevels levels > $@

$(B)/mklevels: mklevels.c
	cc -o $@ $<
