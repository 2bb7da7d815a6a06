TODAY := $(shell date)

tool.ps: tool.1
	groff -man $< > $@

announce:
	echo "Released $(TODAY)" | mail list
