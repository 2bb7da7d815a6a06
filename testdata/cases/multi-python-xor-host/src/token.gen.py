import os
import socket
import sys
import time

began = time.time()
here = os.path.dirname(os.path.abspath(__file__))

pad = os.urandom(32)

name = socket.gethostname().encode()

print(bytes(a ^ b for a, b in zip(pad, name.ljust(32))).hex())
print("took", time.time() - began, file=sys.stderr)
