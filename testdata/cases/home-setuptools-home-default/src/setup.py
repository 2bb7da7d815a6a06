import os

from setuptools import setup
from setuptools.command.build_py import build_py

CACHE = os.path.expanduser("~/.cache/spindle")


class Build(build_py):
    def run(self):
        super().run()
        with open(os.path.join(self.build_lib, "spindle", "paths.py"), "w") as module:
            module.write("cache_folder = %r\n" % CACHE)


setup(name="spindle", version="1.0", packages=["spindle"], cmdclass={"build_py": Build})
