package debian

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	lines := strings.Split(string(text), "\n")
	if err != nil || line < 1 || line > len(lines) {
		return ""
	}
	for _, name := range slices.Backward(series(tree)) {
		// A patch that cannot be read wrote nothing: the build would have failed.
		patch, _ := os.ReadFile(filepath.Join(tree, patchFolder, name))
		if at := addedAt(parseHunks(string(patch), file), lines, line-1); at > 0 {
			return fmt.Sprintf("%s:%d", path.Join(patchFolder, name), at)
		}
	}
	return ""
}

// hunk is one part of a unified diff.
type hunk struct {
	// after holds the lines that the hunk leaves.
	after   []hunkLine
	removed []string
}

type hunkLine struct {
	text  string
	added bool
	// at is the line's number in the patch.
	at int
}

// addedAt finds the line of a patch that added lines[i], or returns 0. It goes by
// text, since patches apply at an offset and later ones shift them.
func addedAt(hunks []hunk, lines []string, i int) int {
	text := lines[i]
	unique := slices.Index(lines, text) == i && !slices.Contains(lines[i+1:], text)
	found, balance := 0, 0
	for _, h := range hunks {
		for _, removed := range h.removed {
			if sameWords(removed, text) {
				balance--
			}
		}
		for j, candidate := range h.after {
			if candidate.added && candidate.text == text {
				balance++
				if unique || h.fits(lines, i-j) {
					found = candidate.at
				}
			}
		}
	}
	// A line that was only moved or indented was there before.
	if balance <= 0 {
		return 0
	}
	return found
}

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// fits tells whether the hunk's result stands at lines[start:].
func (h hunk) fits(lines []string, start int) bool {
	return start >= 0 && start+len(h.after) <= len(lines) &&
		slices.EqualFunc(h.after, lines[start:start+len(h.after)], func(l hunkLine, text string) bool { return l.text == text })
}

// parseHunks returns the hunks that a patch, applied with -p1, has for one file.
func parseHunks(patch, file string) []hunk {
	var hunks []hunk
	lines := strings.Split(patch, "\n")
	wanted := false
	for i := 0; i < len(lines); i++ {
		if header, ok := strings.CutPrefix(lines[i], "+++ "); ok {
			name, _, _ := strings.Cut(strings.TrimSpace(header), "\t")
			_, name, _ = strings.Cut(name, "/")
			wanted = path.Clean(name) == file
		} else if words := strings.Fields(lines[i]); len(words) >= 3 && words[0] == "@@" {
			var h hunk
			if h, i = parseHunk(lines, i, rangeLength(words[1]), rangeLength(words[2])); wanted {
				hunks = append(hunks, h)
			}
		}
	}
	return hunks
}

// parseHunk reads the body below the header at lines[i], and returns the index of
// its last line. Counting is the only way to tell its text from a header.
func parseHunk(lines []string, i, before, after int) (hunk, int) {
	var h hunk
	for (before > 0 || after > 0) && i+1 < len(lines) {
		i++
		// Editors strip the space that marks an empty line of context.
		mark, text := byte(' '), ""
		if lines[i] != "" {
			mark, text = lines[i][0], lines[i][1:]
		}
		switch mark {
		case '\\':
		case '-':
			before--
			h.removed = append(h.removed, text)
		case '+':
			after--
			h.after = append(h.after, hunkLine{text, true, i + 1})
		default:
			before, after = before-1, after-1
			h.after = append(h.after, hunkLine{text, false, i + 1})
		}
	}
	return h, i
}

// rangeLength reads the count of "+START,COUNT", which is left out where it is 1.
func rangeLength(span string) int {
	_, count, _ := strings.Cut(span, ",")
	if n, err := strconv.Atoi(count); err == nil {
		return n
	}
	return 1
}
