import os

root = os.getcwd().encode()

print("static const char root[] = {" + ", ".join("0x%02x" % b for b in root) + "};")
