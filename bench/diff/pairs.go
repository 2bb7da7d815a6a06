package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// prelude starts each script, which runs once with side=a and once with side=b.
const prelude = `set -eu
either() { if [ "$side" = a ]; then echo "$1"; else echo "$2"; fi; }
src=$(go env GOROOT)/src
`

// makePairs writes pairs that each differ as two builds might.
func makePairs(folder string) error {
	for _, pair := range []struct{ name, script string }{
		{"tar-mtimes", `tar -C "$src" --sort=name --mtime="$(either 2020-02-02 2021-03-03)" -c net go crypto | gzip -n >$side.tar.gz
			echo 2021-03-03 >expect`},
		{"zip-order", `(cd "$src" && find net go -type f | sort $(either -s -r) | zip -qX - -@) >$side.zip
			echo 'member order' >expect`},
		{"xz-member", `either host=alder host=basalt >stamp
			tar --mtime=@0 -c stamp -C "$src" net go | xz -2 >$side.tar.xz
			echo host=basalt >expect`},
		{"go-version", `go build -trimpath -ldflags "-X runtime.buildVersion=$(either go1-alder go1-basalt.example.org)" -o $side.bin cmd/gofmt
			echo go1-basalt.example.org >expect`},
		{"large-text", `cat "$src"/runtime/*.go | sed "5000~20000s/$/ $(either alder basalt)/" >$side.txt
			echo basalt >expect`},
	} {
		for _, side := range []string{"a", "b"} {
			if err := runScript(filepath.Join(folder, pair.name), "side="+side+"\n"+prelude+pair.script); err != nil {
				return fmt.Errorf("making %s: %w", pair.name, err)
			}
		}
	}
	return nil
}

func runScript(folder, script string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	command := exec.Command("sh", "-c", script)
	command.Dir, command.Stderr = folder, os.Stderr
	return command.Run()
}
