package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/report"
)

func quote(word string) string { return report.ShellWords([]string{word}) }

func rows(program, pairs string) []row {
	tool := tool(quote(program))
	return slices.Concat(tool.buildRows(), tool.scaleRows(), tool.diagnosisRows(), tool.diffRows(pairs), tool.diffScaleRows())
}

// tool is sandrepro's path, quoted.
type tool string

func (t tool) check(command, artifact string, status int) contender {
	return contender{script: fmt.Sprintf("exec %s check --artifact %s src -- sh -c %s", t, quote(artifact), quote(command)), status: status}
}

// floor is two bare builds at once, in copies that are made beforehand.
func floor(command string) contender {
	return contender{
		name: "two bare builds", before: "cp -a src one; cp -a src two",
		script: fmt.Sprintf("(cd one; sh -c %[1]s) & (cd two; sh -c %[1]s); wait $!", quote(command)),
	}
}

// reprotest runs without the variations that need sudo or FUSE, which is its fastest,
// unless it is to find a leak of file order.
func reprotest(flags, command, artifact string, status int, order bool) contender {
	vary := "-user_group,-domain_host"
	if !order {
		vary += ",-fileordering"
	}
	return contender{
		name: strings.TrimSpace("reprotest " + flags), status: status, peer: true,
		script: fmt.Sprintf("reprotest %s --no-diffoscope --vary=%s -c %s src %s", flags, vary, quote(command), quote(artifact)),
	}
}

func debianSource(name string) string {
	return fmt.Sprintf("apt-get -qq source --only-source %[1]s; mv %[1]s-*/ src", name)
}

// The builds map their path away, so that no time goes into a diagnosis.
const (
	zlibBuild  = `CFLAGS=-O3 ./configure && make`
	helloBuild = `./configure CFLAGS=-O2 && make`

	goSource = `mkdir src; cd src; echo 'module example.org/hello' >go.mod
		echo 'package main; import "net/http"; func main() { panic(http.ListenAndServe("", nil)) }' >main.go`
	goBuild = `GOCACHE=$PWD/.cache CGO_ENABLED=0 go build -trimpath -buildvcs=false -o hello . && rm -rf .cache`

	rustSource = `mkdir -p src/src; cd src; printf '[package]\nname = "hello"\nversion = "1.0.0"\nedition = "2021"\n' >Cargo.toml
		for i in $(seq 150); do
			echo "#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Default)] struct S$i(String, [u8; $i % 30]);"
			echo "fn f$i() { let mut v = vec![S$i::default(); std::env::args().count()]; v.sort(); println!(\"{v:?}\"); }"
		done >src/main.rs; echo "fn main() { $(seq -f 'f%.0f();' 150) }" >>src/main.rs`
	rustBuild = `cargo build --release --offline`

	javaSource = `mkdir src; cd src; for i in $(seq 1500); do
			echo "public class C$i { long f(java.util.List<String> l) { return l.stream().map(s -> s + $i).filter(s -> s.length() > 3).count(); } }" >C$i.java
		done`
	javaBuild = `javac -d out *.java`
)

func (t tool) buildRows() []row {
	build := func(name, source, command, artifact string, peer bool) row {
		r := row{name, source, t.check(command, artifact, 0), []contender{floor(command)}}
		if peer {
			r.others = append(r.others, reprotest("", command, artifact, 0, false))
		}
		return r
	}
	const oneFile = "echo built >out"
	return []row{
		build("zlib, serial", debianSource("zlib"), zlibBuild, "libz.a", true),
		build("hello, serial", debianSource("hello"), helloBuild, "hello", true),
		build("zlib, make -j2", debianSource("zlib"), zlibBuild+" -j2", "libz.a", false),
		build("cold go build", goSource, goBuild, "hello", false),
		build("cargo", rustSource, rustBuild, "target/release/hello", false),
		build("javac", javaSource, javaBuild, "out/*", false),
		{"one file", "mkdir src; touch src/in", t.check(oneFile, "out", 0), []contender{reprotest("", oneFile, "out", 0, false)}},
		{
			"run --uname, hello's configure", debianSource("hello"),
			contender{before: "cp -a src one", script: fmt.Sprintf("cd one; exec %s run --uname release=6.1.0 -- ./configure", t)},
			[]contender{{name: "bare", before: "cp -a src one", script: "cd one; ./configure"}},
		},
		{
			"source of 100,000 files, 1 GB",
			`mkdir src; cd src; for d in $(seq 1000); do mkdir $d; head -c 1024000 /dev/urandom | split -b 10240 - $d/; done`,
			t.check(oneFile, "out", 0), []contender{{name: "two cp -a", script: "cp -a src one & cp -a src two; wait $!"}},
		},
	}
}

// scaleRows set each size beside a tenth of it: 10x is in step.
func (t tool) scaleRows() []row {
	scale := func(name, command string, size, status int) row {
		tenth := t.check(fmt.Sprintf(command, size/10), "out/**", status)
		tenth.name = "a tenth"
		return row{name, "mkdir src; touch src/in", t.check(fmt.Sprintf(command, size), "out/**", status), []contender{tenth}}
	}
	return []row{
		scale("folder of 200,000 entries", "mkdir d out; cd d; seq %d | xargs touch; ls -U | wc -l >../out/n; cd ..; rm -r d", 200_000, 0),
		scale("100,000 processes", "mkdir out; for i in $(seq %d); do /bin/true; done; echo >out/n", 100_000, 0),
		scale("10,000 differing artifacts", `mkdir out; r=$(uname -r); for i in $(seq %d); do echo "$i $r" >out/$i; done`, 10_000, 1),
	}
}

func (t tool) diagnosisRows() (list []row) {
	projects, _ := filepath.Glob("bench/testdata/diagnosis/*") // the pattern is well formed
	for _, project := range projects {
		source, _ := filepath.Abs(project) // if there is no working folder, there was no match
		list = append(list, row{
			"diagnosis: " + filepath.Base(project), "cp -a " + quote(source) + " src",
			t.check("./build.sh", "out/*", 1),
			[]contender{reprotest("--auto-build", "./build.sh", "out/*", 1, strings.HasPrefix(filepath.Base(project), "order"))},
		})
	}
	return list
}
