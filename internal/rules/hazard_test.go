package rules

import (
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/report"
)

func TestAValueThatDecidesSomethingStays(t *testing.T) {
	for _, c := range []struct {
		cause, path, text string
		stays             bool
	}{
		{byKernel, "Makefile", "OS := $(shell uname -a)\nifneq (,$(findstring GNU,$(OS)))\nendif", true},
		{byKernel, "Makefile", "OS := $(shell uname -a)\nifneq (,$(findstring GNU,$(OS)))\nendif\na:\n👉\techo $(OS)", true},
		{byKernel, "Makefile", "OS := $(shell uname -a)\nB = $(OS)\nX = $(if $(filter GNU%,$(B)),-DG)", true},
		{byKernel, "Makefile", "OS := $(shell uname -a)\nifeq ($(OS),)\nendif\na:\n\techo test if $(OS)", false},
		{byKernel, "a.sh", "k=$(uname -r)\ncase $k in 2.*) old=1;; esac", true},
		{byKernel, "CMakeLists.txt", "execute_process(COMMAND uname -r OUTPUT_VARIABLE K)\nif(K VERSION_LESS 4)\nendif()", true},
		{byKernel, "a.c", "if (uname(&u) < 0) return 1;\nputs(u.release);", false},
		{byHost, "a.go", "if h, err := os.Hostname(); err == nil {\n}", false},
		{byTime, "Makefile", "D = $(if $(GIVEN),$(GIVEN),$(shell date))", false},
		{byHost, "a.sh", "[ -f a ] && hostname > b", false},
		{byHost, "a.sh", "h=$(hostname)\n[ \"$h\" = ci ] && fast=1", true},
		{byHost, "a.sh", "h=$(hostname)\nif [ -z \"$h\" ]; then h=none; fi\n[ -f a ] && echo $h", false},
		{byHost, "a.py", "h = socket.gethostname()\nif h.endswith('.org'):\n  pass", true},
		{byHost, "a.py", "h = socket.gethostname()\nif not h:\n  pass\nif a > 1: print(h)", false},
		{byTime, "a.py", "def now():\n👉  return time.time()\nend = now() + 1\nif now() > end:\n  pass", true},
		{byTime, "a.py", "def now():\n👉  return time.time()\nprint(now())", false},
		{byTime, "a.py", "t = time.time()\nend = t + 1\nwhile time.time() < end:\n  pass", true},
		{byTime, "a.py", "y = time.gmtime().tm_year\nif y > 2001:\n  pass", false},
		{byTime, "a.js", "const now = () => Date.now();\nwhile (now() < end) {}", true},
		{byTime, "a.rb", "def now\n👉  Time.now\nend\nsleep 1 until now > limit", true},
		{byTime, "a.sh", "now() { date +%s; }\nwhile [ $(now) -lt $end ]; do :; done", true},
		{byTime, "a.sh", "t=$(date +%s)\nwhile [ $(date +%s) -lt $((t + 5)) ]; do :; done", true},
	} {
		if got := edited(c.cause, c.path, c.text); (got == strings.Replace(c.text, marker, "", 1)) != c.stays {
			t.Errorf("%s in %s:\n%s\nbecame\n%s", c.cause, c.path, c.text, got)
		}
	}
}

func TestAWorkingPartOfAPathStays(t *testing.T) {
	for _, c := range []struct{ cause, line, artifact, around, why string }{
		{byKernel, "k=$(uname -r)", "load.sh", "insmod /lib/modules/VALUE/a.ko", "part of a path"},
		{byKernel, "k=$(uname -r)", "about", "made on Linux/VALUE", ""},
		{byHost, "h=$(hostname)", "a.conf", "url=http://VALUE/api", "part of a path"},
		{byHome, "d=$HOME/.a", "a.h", `#define D "VALUE/.a"`, "expand"},
		{byHome, "d=$HOME/.a", "a.conf", "data = VALUE/.a", ""},
		{byPath, "d=$PWD", "run", "exec VALUE/viewer", "names a file"},
		{byPath, "d=$PWD", "a.c", "/* made from VALUE/a.y */", ""},
		{byPath, "d=$PWD", "about", "built in VALUE", ""},
	} {
		p := NewProject("")
		p.Tree.Add("a.sh", c.line)
		leak := Leak{Cause: c.cause, Source: &report.Source{Path: "a.sh", Line: 1}, Places: list(report.Place{Artifact: c.artifact, First: c.around, FirstValue: "VALUE"})}
		if why := p.Obstacle(leak); !strings.Contains(why, c.why) || (len(p.Remedies(leak)) == 0) != (c.why != "") {
			t.Errorf("%s: %d remedies, and %q", c.around, len(p.Remedies(leak)), why)
		}
	}
}
