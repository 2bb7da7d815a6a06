import sys, time


print("finished at", int(time.time()), file=sys.stderr)
