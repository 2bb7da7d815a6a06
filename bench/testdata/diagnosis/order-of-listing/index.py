import os

for name in os.listdir("pages"):
    print(name)
