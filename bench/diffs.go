package main

import (
	"fmt"
	"path/filepath"
)

// diff compares the pair src/a* and src/b*. Its report must hold each line of src/expect.
func (t tool) diff() contender {
	script := string(t) + " diff src/a* src/b*"
	return contender{script: "exec " + script, status: 1, before: script + ` >report || touch src/expect
while IFS= read -r line; do grep -qF -- "$line" report || { echo "the report lacks $line"; exit 1; }; done <src/expect`}
}

// bothSides is a source that runs a script for side=a and side=b, in which `either X Y` gives X to the first.
func bothSides(script string) string {
	return `either() { if [ $side = a ]; then echo "$1"; else echo "$2"; fi; }
mkdir src; cd src; go=$(go env GOROOT)/src; for side in a b; do ` + script + "\ndone"
}

// diffRows measure the pairs in a folder or, without one, pairs that are made from Go's own files and differ as two builds might.
func (t tool) diffRows(folder string) (list []row) {
	add := func(name, source string) {
		peer := contender{name: "diffoscope", script: "diffoscope --no-progress src/a* src/b*", status: 1, peer: true}
		list = append(list, row{"diff: " + name, source, t.diff(), []contender{peer}})
	}
	if folder != "" {
		firsts, _ := filepath.Glob(filepath.Join(folder, "*", "a.*")) // the pattern is well formed
		for _, first := range firsts {
			pair, _ := filepath.Abs(filepath.Dir(first)) // if there is no working folder, there was no match
			add(filepath.Base(pair), "mkdir src; cd "+quote(pair)+`; cp -a a.* b.* "$OLDPWD/src"; [ ! -e expect ] || cp expect "$OLDPWD/src"`)
		}
		return list
	}
	add("tar-mtimes", bothSides(`tar -C "$go" --sort=name --mtime="$(either 2020-02-02 2021-03-03)" -c net go crypto | gzip -n >$side.tar.gz
echo 2021-03-03 >expect`))
	add("zip-order", bothSides(`(cd "$go" && find net go -type f | sort $(either -s -r) | zip -qX - -@) >$side.zip
echo 'member order' >expect`))
	add("xz-member", bothSides(`either host=alder host=basalt >stamp; tar --mtime=@0 -c stamp -C "$go" net go | xz -2 >$side.tar.xz
echo host=basalt >expect`))
	add("go-version", bothSides(`go build -trimpath -ldflags "-X runtime.buildVersion=$(either go1-alder go1-basalt.example.org)" -o $side.bin cmd/gofmt
echo go1-basalt.example.org >expect`))
	add("large-text", bothSides(`cat "$go"/runtime/*.go | sed "5000~20000s/$/ $(either alder basalt)/" >$side.txt
echo basalt >expect`))
	return list
}

// diffScaleRows measure large inputs. The archives are cut from sandrepro's own code, which packs as binaries do.
func (t tool) diffScaleRows() []row {
	archive := func(members, kilobytes int) row {
		source := fmt.Sprintf(`mkdir data; while cat %s; do :; done | head -c %dK | split -b %dK -d -a 6 - data/
`, t, members*kilobytes, kilobytes) + bothSides(fmt.Sprintf(
			`printf '\nhost=%%s\n' $(either alder birch) | dd of=../data/%06d bs=512 seek=%d conv=notrunc
tar -C .. --sort=name --mtime=@0 -c data | gzip -1 >$side.tar.gz; echo host=birch >expect`, members/2, kilobytes))
		floor := contender{name: "gzip -d of one", script: "gzip -dc src/a.tar.gz >/dev/null"}
		return row{fmt.Sprintf("large-diff, tar.gz of %d members of %d KB", members, kilobytes), source + "; rm -r ../data", t.diff(), []contender{floor}}
	}
	return []row{
		archive(20_000, 1), archive(200_000, 1), archive(4800, 1<<10), archive(4, 1200<<10),
		{"large-diff, folders of 10,000 files", bothSides(`mkdir $side; for i in $(seq 10000); do echo "$i built on $side" >$side/$i; done`), t.diff(), nil},
	}
}
