#!/usr/bin/python3
import pathlib
import sys

folder = pathlib.Path(sys.argv[1])
with open(sys.argv[2], "w") as out:
    for icon in folder.glob("*.svg"):
        name = icon.stem.upper()
        out.write(f"ICON({name})\n")
