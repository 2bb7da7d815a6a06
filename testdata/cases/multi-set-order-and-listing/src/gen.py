import glob

for flag in {"READ", "WRITE", "EXEC", "APPEND", "SYNC", "LOCK", "TRUNCATE", "CREATE", "DIRECT", "NOFOLLOW"}:
    print(f"FLAG({flag})")


for name in glob.glob("ops/*.op"):
    print(f"OP({name[4:-3]})")
