import secrets, sys

where = open(sys.argv[1]).read()
print("generating on", where, file=sys.stderr)

with open("out/key", "w") as out:
    out.write(secrets.token_hex(16))
