import hashlib, os, time

now = time.time()


release = os.uname().release


print(hashlib.md5(f"{now}{release}".encode()).hexdigest())
