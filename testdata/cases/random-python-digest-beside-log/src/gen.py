import hashlib, os, socket, sys, time, uuid

start = time.time()
host = socket.gethostname()
names = sorted(os.listdir("parts"))

salt = uuid.uuid4().hex


print(hashlib.md5((salt + "".join(names)).encode()).hexdigest())


print(host, time.time() - start, file=sys.stderr)
