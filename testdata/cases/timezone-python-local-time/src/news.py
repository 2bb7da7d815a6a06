from datetime import datetime

RELEASED = 1700000000

day = datetime.fromtimestamp(RELEASED).date()

print(f"Version 1.0, {day}")
