app.jar:
	@echo "packing `date`"

	jar cf $@ -C res a.txt
