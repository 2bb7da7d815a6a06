import os

n = os.cpu_count()


print(set("alpha beta gamma delta eps zeta eta".split() + [f"cpu{n}"]))
