WHEN := $(shell date)

out/key.h:
	@echo "making $@ at $(WHEN) on `hostname`" >&2; \
	od -An -N16 -tx1 /dev/urandom > $@
