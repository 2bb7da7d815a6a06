package debian

import (
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const patchFolder = "debian/patches"

// series lists the tree's patches in the order in which they are applied.
func series(tree string) []string {
	return patchList(filepath.Join(tree, patchFolder, "series"))
}

// patchList reads a file of quilt's. A tree without one has no such patches.
func patchList(file string) []string {
	text, _ := os.ReadFile(file)
	var names []string
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 0 && words[0][0] != '#' && filepath.IsLocal(words[0]) {
			names = append(names, words[0])
		}
	}
	return names
}

// hasPendingPatches tells whether dpkg-source may still have patches to apply.
func hasPendingPatches(tree string) bool {
	return len(series(tree)) > len(patchList(filepath.Join(tree, ".pc/applied-patches")))
}

// patchOrigin returns "PATCH:LINE" for the patch that wrote a line of a file in
// the patched tree, or "" if none did.
func patchOrigin(tree, file string, line int) string {
	text, err := os.ReadFile(filepath.Join(tree, file))
	lines := slices.Collect(strings.Lines(string(text)))
	if err != nil || line < 1 || line > len(lines) {
		return ""
	}
	for _, name := range slices.Backward(series(tree)) {
		// A patch that cannot be read wrote nothing: the build would have failed.
		patch, _ := os.ReadFile(filepath.Join(tree, patchFolder, name))
		if at := addedAt(string(patch), file, lines, line-1); at > 0 {
			return fmt.Sprintf("%s:%d", path.Join(patchFolder, name), at)
		}
	}
	return ""
}

// addedAt finds the line of a patch that added lines[i] to the file, or returns 0.
// It goes by text, since patches apply at an offset and later ones shift them.
func addedAt(patch, file string, lines []string, i int) int {
	text := lines[i]
	unique := slices.Index(lines, text) == i && !slices.Contains(lines[i+1:], text)
	patchLines := slices.Collect(strings.Lines(patch))
	at, found, balance := 0, 0, 0
	for name, hunk := range hunks(patch) {
		var after []string
		added := map[int]int{} // from a line of the result to that of the patch
		for _, line := range hunk.Lines {
			if line.Op == gitdiff.OpAdd && line.Line == text {
				at += slices.Index(patchLines[at:], "+"+strings.TrimSuffix(text, "\n")+"\n") + 1
				added[len(after)] = at
			}
			if line.New() {
				after = append(after, line.Line)
			} else if name == file && slices.Equal(strings.Fields(line.Line), strings.Fields(text)) {
				balance--
			}
		}
		if name != file {
			continue
		}
		for j, at := range added {
			if balance++; unique || j <= i && slices.Equal(after, lines[i-j:min(i-j+len(after), len(lines))]) {
				found = max(found, at)
			}
		}
	}
	// A line that was only moved or indented was there before.
	if balance <= 0 {
		return 0
	}
	return found
}

// hunks yields each hunk of a patch, with the file that it changes under -p1.
func hunks(patch string) iter.Seq2[string, *gitdiff.TextFragment] {
	// Without git's headers, the parser leaves the first folder on every name.
	files, _, _ := gitdiff.Parse(strings.NewReader(strings.ReplaceAll("\n"+patch, "\ndiff --git ", "\n")))
	return func(yield func(string, *gitdiff.TextFragment) bool) {
		for _, f := range files {
			_, name, _ := strings.Cut(f.NewName, "/")
			for _, hunk := range f.TextFragments {
				if !yield(path.Clean(name), hunk) {
					return
				}
			}
		}
	}
}
