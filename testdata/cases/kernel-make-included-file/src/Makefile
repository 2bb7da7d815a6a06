include mk/system.mk

out/crank.pc: crank.pc.in
	sed 's/@TRIPLE@/$(TRIPLE)/' $< > $@
