import os

SETTINGS = os.path.expanduser("~/.spindle")
