from setuptools import setup

extras = {
    "plot": ["axes", "colours", "fonts", "legends", "ticks"],
    "store": ["blobs", "fonts", "indexes", "locks", "pages", "rows"],
}
extras["all"] = list({name for names in extras.values() for name in names})

setup(name="spindle", version="1.0", py_modules=[], keywords=extras["all"])
