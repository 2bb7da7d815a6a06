import random, sys

data = open(sys.argv[1], "rb").read().ljust(32)
pad = random.randbytes(32)
print(bytes(a ^ b for a, b in zip(data, pad)).hex())
