// Command bench measures sandrepro side by side with bare builds, reprotest and diffoscope,
// and prints the table of docs/performance.md. Run it on an idle machine, from the
// top of the repository:
//
//	go run ./bench [-runs N] [-sandrepro PROGRAM] [-pairs FOLDER] [NAME...]
//
// Each NAME picks the rows whose name holds it. Debian's sources of zlib and hello
// are fetched with apt-get source, which needs a deb-src line. The largest diffs need 10 GB in TMPDIR.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 5, "how many rounds to run")
	program := flag.String("sandrepro", "bin/sandrepro", "the program to measure")
	peers := flag.Bool("reprotest", true, "measure reprotest and diffoscope too")
	pairs := flag.String("pairs", "", "diff the pairs in this folder: each is NAME/a.EXT and NAME/b.EXT, and NAME/expect may list what the report must hold")
	flag.Parse()
	if err := run(*program, *pairs, *runs, *peers, flag.Args()); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(program, pairs string, runs int, peers bool, names []string) error {
	program, err := filepath.Abs(program)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	chosen := slices.DeleteFunc(rows(program, pairs), func(r row) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(r.name, name) })
	})
	if len(chosen) == 0 {
		return fmt.Errorf("no row has any of %q in its name", names)
	}
	fmt.Println("| work | sandrepro | peak memory | lines printed | beside |\n|---|---|---|---|---|")
	for _, r := range chosen {
		if !peers {
			r.others = slices.DeleteFunc(r.others, func(c contender) bool { return c.peer })
		}
		results, err := r.measure(scratch, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		fmt.Println(r.format(results))
	}
	return nil
}
