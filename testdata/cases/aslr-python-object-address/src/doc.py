MISSING = object()


def turn(speed=MISSING):
    pass


print("turn(speed=%s)" % repr(turn.__defaults__[0]))
