package reprotest

import (
	"os"
	"strings"
	"testing"
)

// enterProjects makes the working folder one with a source of each kind.
func enterProjects(t *testing.T) {
	t.Helper()
	t.Chdir(makeTree(t, "pkg/debian/control", "pkg_1.dsc", "pkg-1.src.rpm", "plain/build.sh"))
	if err := os.WriteFile("plain/.reprotestrc", []byte("[basics]\nbuild_command = make\nvariations = home\nvary = umask\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestCommandLines(t *testing.T) {
	enterProjects(t)
	for line, want := range map[string]string{
		"make all|out/*":                                "source: .\ncommand: make all\nartifacts: out/*\n",
		"-s|plain|./build.sh|out|null":                  "source: plain\ncommand: ./build.sh\nartifacts: out\n",
		"-c|make|plain/build.sh|out":                    "source: plain\ncommand: make\n",
		"plain|out|-cmake|--append-build|-j2|--|null":   "command: make -j2\n",
		"pkg|-vv|--|null|-d":                            "source: pkg\ncommand: dpkg-buildpackage ",
		"auto|pkg":                                      "source: pkg\ncommand: dpkg-buildpackage ",
		"-s|pkg|auto|../*.deb":                          "artifacts: ../*.deb\n",
		"pkg_1.dsc|*.deb *.changes":                     "artifacts: ../*.deb ../*.changes\n",
		"pkg-1.src.rpm":                                 "--rebuild ./pkg-1.src.rpm\nartifacts: rpmbuild/RPMS/*.rpm\n",
		"-f|plain|plain|out|--vary=time":                "command: make\nartifacts: out\nexperiment-1 varies: time home umask\n",
		"-f|plain|-c|ninja|plain|out|--variations=aslr": "command: ninja\nartifacts: out\nexperiment-1 varies: umask aslr\n",
		"pkg|--variations=home,time|--dont-vary=time|--extra-build=+aslr": "experiment-1 varies: home\nexperiment-2 varies: home aslr\n",
		"pkg|--host-distro=debian":                                        "note: --host-distro has no meaning here",
	} {
		job, err := Parse(append([]string{"--dry-run"}, strings.Split(line, "|")...))
		if err != nil {
			t.Errorf("%s: %v", line, err)
		} else if !strings.Contains(job.Answer, want) {
			t.Errorf("%s: got\n%swant\n%s", line, job.Answer, want)
		}
	}
}

func TestCommandLinesRefused(t *testing.T) {
	enterProjects(t)
	for line, want := range map[string]string{
		"-v":                                  "neither a source nor a build command",
		"make all":                            "no artifact pattern",
		"no-such-thing|out":                   "neither a file nor a command",
		"-c|make|-s|plain|out":                "both -c and -s",
		"plain":                               "no debian/control",
		"plain/build.sh|out":                  "give it with -c",
		"pkg|--|schroot|unstable":             "--root DIR",
		"make all|out|qemu|image":             "--root DIR",
		"pkg|--|null|-v":                      "before the --",
		"pkg|--var=time":                      "unknown flag",
		"pkg|--min-cpus=0":                    "1 or more",
		"pkg|--env-build":                     "environment.variables",
		"pkg|--control-build=x":               "sandrepro diff",
		"pkg|--auto-preset-expr=_.set":        "Python",
		"pkg|--diffoscope-arg=--exclude=*.a":  "cannot be honoured",
		"pkg|--diffoscope=/bin/true":          "cannot be honoured",
		"pkg|--auto-build|--extra-build=time": "exclude each other",
		"pkg|--extra-build=-all":              "leaves no variation on",
		"pkg|-f|pkg":                          "cannot read the config file",
		"pkg|--source-pattern=../x":           "above the source",
		"pkg_1.dsc|../*.deb":                  "above the .dsc",
	} {
		if _, err := Parse(strings.Split(line, "|")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
