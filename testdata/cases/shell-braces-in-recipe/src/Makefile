out/dirs.txt:
	echo share/{doc,man} > $@
