import time


def uptime(start):
    return time.time() - start
