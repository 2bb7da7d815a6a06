BUILD := $(or $(CI_PIPELINE_IID),local)
out/version:
	echo 1.4+$(BUILD) > $@
