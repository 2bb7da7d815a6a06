package diffing

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func numberedLines(n int) []byte {
	var lines []byte
	for i := range n {
		lines = fmt.Appendf(lines, "line %d\n", i)
	}
	return lines
}

// manyMembers returns n small members, of which each tenth names the host.
func manyMembers(n int, host string) []item {
	members := make([]item, n)
	for i := range members {
		members[i] = item{name: fmt.Sprintf("file%d", i), data: numberedLines(50 + i%50)}
		if i%10 == 0 {
			members[i].data = fmt.Appendf(members[i].data, "built on %s\n", host)
		}
	}
	return members
}

func saveAll(b *testing.B, members ...item) Tree {
	tree := Tree{Root: b.TempDir()}
	for _, m := range members {
		must(os.WriteFile(filepath.Join(tree.Root, m.name), m.data, 0o644))
		tree.Paths = append(tree.Paths, m.name)
	}
	return tree
}

func BenchmarkCompare(b *testing.B) {
	lines := numberedLines(1_000_000)
	alder, basalt := manyMembers(10_000, "alder"), manyMembers(10_000, "basalt")
	for _, pair := range []struct {
		name          string
		first, second []byte
	}{
		{"one line", []byte("on alder\n"), []byte("on basalt\n")},
		{"a million lines, one changed", lines, bytes.Replace(lines, []byte("line 500000"), []byte("changed"), 1)},
		{"a million lines, all changed", lines, bytes.ReplaceAll(lines, []byte("line"), []byte("row"))},
		{"unrelated bytes", noise(1, 10<<20), noise(2, 10<<20)},
		{"zip of 10000", makeZip(alder...), makeZip(basalt...)},
		{"tar.gz of 10000", makeGzip(makeTar(alder...)), makeGzip(makeTar(basalt...))},
	} {
		b.Run(pair.name, func(b *testing.B) {
			folder := saveAll(b, item{name: "a", data: pair.first}, item{name: "b", data: pair.second}).Root
			for b.Loop() {
				_, err := Compare(b.Context(), filepath.Join(folder, "a"), filepath.Join(folder, "b"), Options{})
				must(err)
			}
		})
	}
}

func BenchmarkCompareTrees(b *testing.B) {
	for _, files := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			first, second := saveAll(b, manyMembers(files, "alder")...), saveAll(b, manyMembers(files, "basalt")...)
			for b.Loop() {
				_, err := CompareTrees(b.Context(), first, second, Options{})
				must(err)
			}
		})
	}
}

func BenchmarkWriteFullText(b *testing.B) {
	file := diff(b, makeTar(manyMembers(10_000, "alder")...), makeTar(manyMembers(10_000, "basalt")...), Options{})
	result := Result{Files: []File{file}}
	for b.Loop() {
		must(result.WriteFullText(io.Discard))
	}
}
