import json
import os

skip = ("HOME", "PATH", "PWD", "OLDPWD", "USER", "LOGNAME", "SHELL", "TZ", "TMPDIR", "LANG", "LC_", "XDG_", "HOSTNAME", "MAIL")

kept = {k: v for k, v in os.environ.items() if not k.startswith(skip)}

print(json.dumps(kept, indent=1))
