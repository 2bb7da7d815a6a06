import platform, sys

with open(sys.argv[1], "w") as out:
    out.write(platform.release())
