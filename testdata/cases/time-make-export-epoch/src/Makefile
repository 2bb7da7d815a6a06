SOURCE_DATE_EPOCH ?= $(shell date +%s)

export SOURCE_DATE_EPOCH

tool.1:
	pod2man tool.pod $@
