import datetime

from setuptools import setup


def stamp():
    return datetime.date.today().isoformat()


with open("spindle/_build.py", "w") as module:
    module.write(f'released = "{stamp()}"\n')

setup(name="spindle", version="1.0", packages=["spindle"])
