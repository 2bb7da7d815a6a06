NAME = level

KNOWN := $(sort $(.VARIABLES))

out/vars.txt:
	$(file >$@,$(KNOWN))
