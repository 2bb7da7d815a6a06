import datetime, string, sys

begin = datetime.datetime.now()

context = {
    "tool": "gen",
    "when": datetime.datetime.now().isoformat(),
}

page = string.Template(open("about.tmpl").read())
print(page.substitute(context))
print("took", datetime.datetime.now() - begin, file=sys.stderr)
