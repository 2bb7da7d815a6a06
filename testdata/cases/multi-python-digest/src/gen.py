import hashlib, socket, uuid

salt = uuid.uuid4().hex


node = socket.gethostname()


print(hashlib.md5((salt + node).encode()).hexdigest())
