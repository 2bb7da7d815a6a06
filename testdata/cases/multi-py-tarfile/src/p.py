import tarfile

with tarfile.open("out/w.tar.gz", "w:gz") as t:
    t.add("a.txt")
