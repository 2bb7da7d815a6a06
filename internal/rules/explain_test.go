package rules

import (
	"os"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/report"
)

// ranBy makes a leak from command lines, the guilty one first. Each may start with variables.
func ranBy(cause, artifact string, commands ...string) Leak {
	leak := Leak{Cause: cause, Artifact: artifact}
	for i, command := range commands {
		var p Process
		for p.Args = strings.Fields(command); strings.Contains(p.Args[0], "="); p.Args = p.Args[1:] {
			p.Env = append(p.Env, p.Args[0])
		}
		if p.Program = p.Args[0]; i == 0 {
			leak.Process = p
		} else {
			leak.Ancestors = append(leak.Ancestors, p)
		}
	}
	return leak
}

func TestToolsAreRecognisedAndAdvisedForWhatTheyLack(t *testing.T) {
	const set = epochName + "=1 "
	for _, c := range []struct {
		leak          Leak
		rule, has, no string
	}{
		{ranBy(byTime, "a.tar", "tar --sort=name -cf a.tar d"), "tar-mtime", "--mtime=@946684800 --owner=0", "--sort|SOURCE_DATE"},
		{ranBy(byUser, "a.tar", set+"TAR_OPTIONS=--sort=name tar -cf a.tar d"), "tar-owner", `--mtime=@\$SOURCE_DATE_EPOCH --owner=0`, "--sort"},
		{ranBy(byTime, "a.tar", "tar --posix --mtime=@0 -cf a.tar d"), "tar-mtime", "delete=atime", "--mtime"},
		{ranBy(byUmask, "d.tar.gz", "tar chof - d-1", "sh -c x", "make dist"), "automake-dist", "TAR_OPTIONS = --sort=name", "SOURCE_DATE"},
		{ranBy(byTime, "a.zip", "zip -qX a.zip f"), "zip-mtime", "touch.*TZ=UTC", "-X"},
		{ranBy(byTime, "a.gz", "gzip -9 a"), "gzip-header", "gzip -n", ""},
		{ranBy(byUser, "a.cpio", "cpio -o --reproducible"), "cpio-header", "-R 0:0", "--reproducible"},
		{ranBy(byUser, "a.sqfs", set+"mksquashfs d a.sqfs"), "squashfs-header", "-all-root", "-time"},
		{ranBy(byChance, "a.img", "mkfs.ext4 -U x a.img"), "mke2fs-identity", "hash_seed", "-U"},
		{ranBy(byPath, "a", "cc1 a.c", "x86_64-linux-gnu-gcc-12 -g a.c"), "cc-debug-path", `-ffile-prefix-map="\$PWD"=\.`, ""},
		{ranBy(byPath, "a", "cc -g a.c", "make"), "cc-debug-path", `-ffile-prefix-map="\$\(CURDIR\)"=\.`, ""},
		{ranBy(byPath, "m", "cc -g -o m.p/m.c.o ../m.c", "ninja"), "cc-debug-path", "add_project_arguments", "PWD"},
		{ranBy(byTime, "a.1", "help2man ./a", "make"), "help2man-date", "in the makefile", ""},
		{ranBy(byVCS, "a.1", "pod2man a"), "pod2man-date", "Export SOURCE_DATE_EPOCH=", ""},
		{ranBy(byVCS, "a", "date -r NEWS +%F"), "date-of-file", "git log -1 .* FILE", ""},
		{ranBy(byTime, "a", "date -d +1year"), "date-command", "Count from", ""},
		{ranBy(byUmask, "a.tar", "tar -cf a.tar d"), "tar-mode", "private", ""},
		{ranBy(byTime, "a.gem", "ruby /usr/bin/gem build a.gemspec"), "gem-date", "Export SOURCE_DATE_EPOCH=", ""},
		{ranBy(byPath, "m", "ld -rpath /b", "cc CMakeFiles/m.dir/m.o -Wl,-rpath,/b", "ninja"), "cmake-build-rpath", "RPATH_USE_ORIGIN", ""},
		{ranBy(byCPUModel, "a", "clang -march=native a.c"), "cc-native", "native", ""},
		{ranBy(byPath, "a", "ocamlc -g a.ml"), "ocaml-path", "BUILD_PATH_PREFIX_MAP", ""},
		{ranBy(byPath, "a", "rustc -g a.rs"), "rustc-path", "--remap-path-prefix", ""},
		{ranBy(byPath, "a", "compile -o a", "go build ."), "go-trimpath", "-trimpath", ""},
		{ranBy(byLocale, "A.class", "javac A.java"), "javac-encoding", "-encoding UTF-8", ""},
		{ranBy(byTime, "a.jar", "jar cf a.jar d"), "jar-mtime", "--date", ""},
		{ranBy(byTime, "a.jar", set+"java -classpath ant-launcher.jar", "ant jar"), "ant-archive", "modificationtime", ""},
		{ranBy(byTime, "a.jar", "java -classpath x", "mvn package"), "maven-output-timestamp", "outputTimestamp", ""},
		{ranBy(byOrder, "a.jar", "java x", "sh ./gradlew jar"), "gradle-archive", "reproducibleFileOrder", ""},
		{ranBy(byTime, "a.html", "python3 -m sphinx a b"), "sphinx-date", "Export SOURCE_DATE_EPOCH=", ""},
		{ranBy(byTime, "a.html", set+"doxygen"), "doxygen-date", "HTML_TIMESTAMP", "Export"},
		{ranBy(byTime, "a.1", "help2man ./a"), "help2man-date", "Export SOURCE_DATE_EPOCH=", ""},
		{ranBy(byTime, "a.1", set+"pod2man a"), "pod2man-date", "--date", "Export"},
		{ranBy(byTime, "a.pdf", set+"pdflatex a"), "tex-date", "^Export FORCE_SOURCE_DATE=1", ""},
		{ranBy(byTime, "a.pdf", set+"gs -sDEVICE=pdfwrite"), "ghostscript-date", "-dOmitInfoDate", "Export"},
		{ranBy(byTime, "a.png", "convert a.svg a.png"), "imagemagick-date", "exclude-chunks", ""},
		{ranBy(byUser, "dist/d.tar.gz", "python3 setup.py sdist"), "setuptools-sdist", "--owner=0", ""},
		{ranBy(byTime, "dist/d.whl", "python3 -m build"), "setuptools-wheel", "Export SOURCE_DATE_EPOCH=", ""},
		{ranBy(byTime, "a.pyc", set+"python3 -m compileall d"), "python-bytecode", "checked-hash", "Export"},
		{ranBy(byTime, "a.pyc", "python3 -m unittest"), "python-import-cache", " -B", ""},
		{ranBy(byHost, "a.rpm", set+"rpmbuild -bb a.spec"), "rpm-header", "_buildhost", "Export"},
		{ranBy(byTime, "a.tar", "buildah build -t docker-archive:a.tar ."), "buildah-timestamp", "--timestamp 946684800 to buildah", ""},
		{ranBy(byTime, "DESCRIPTION", "R --no-echo", "sh /usr/bin/R CMD INSTALL p"), "r-built-timestamp", "--built-timestamp", ""},
	} {
		if got := Explain(c.leak); got.Rule != c.rule || !matches(c.has, got.Hint) || matches(c.no, got.Hint) || strings.Contains(got.Hint, "{epoch}") {
			t.Errorf("%q: got %s: %s", c.leak.Process.Args, got.Rule, got.Hint)
		}
	}
}

func TestTheLeaksOfOneTarShareTheirHint(t *testing.T) {
	want := Explain(ranBy(byTime, "a.tar", "tar -cf a.tar d")).Hint
	for _, cause := range list(byUser, byUmask, byOrder) {
		if got := Explain(ranBy(cause, "a.tar", "tar -cf a.tar d")).Hint; got != want {
			t.Errorf("%s: got %q, want %q", cause, got, want)
		}
	}
}

func TestALeakIsBornInAToolOnlyIfThatWritesItUnasked(t *testing.T) {
	if tool := Explain(ranBy(byTime, "a.gz", "/usr/bin/gzip a")).Tool; tool == nil || *tool != (report.Tool{Program: "gzip", Package: "gzip", Version: tool.Version}) {
		t.Errorf("got %+v", tool)
	}
	for _, command := range list("/usr/bin/date", "/usr/bin/perl a.pl", "/work/project/gzip a") {
		if tool := Explain(ranBy(byTime, "a", command)).Tool; tool != nil {
			t.Errorf("%s: got %+v", command, tool)
		}
	}
}

func TestTheManualListsEveryRule(t *testing.T) {
	manual, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range table() {
		if !strings.Contains(string(manual), "`"+r.id+"`") {
			t.Errorf("docs/rules.md lacks %s", r.id)
		}
	}
}
