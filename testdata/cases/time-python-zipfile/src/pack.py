import zipfile

with zipfile.ZipFile("out/crank.zip", "w") as archive:
    archive.writestr("VERSION", "1.0\n")
