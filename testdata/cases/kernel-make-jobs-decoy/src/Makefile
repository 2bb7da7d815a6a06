UNAME := $(shell uname -r)
$(info building on $(UNAME))

KVER = $(shell uname -r)

out/w.conf: w.in
	sed 's/@KERNEL@/$(KVER)/' $< > $@
