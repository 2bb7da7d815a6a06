package fix

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/rules"
	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// harm compares the first builds without and with some edits. They may differ only
// where the two builds without the edits did.
func (c *checker) harm(ctx context.Context, before, after *trial, edits []*attempt) (string, error) {
	first, patched := filepath.Join(before.kept, "first"), filepath.Join(after.kept, "first")
	if script := misled(first, edits); script != "" {
		return "it left the script " + script + " with a path that nothing makes absolute", nil
	}
	options := diffing.Options{TempDir: c.scratch, MaxDifferences: 20000}
	var results [2]*diffing.Result
	for i, other := range [...]string{filepath.Join(before.kept, "second"), patched} {
		// A build that left nothing has no folder.
		err := cmp.Or(os.MkdirAll(first, 0o700), os.MkdirAll(other, 0o700))
		if err == nil {
			results[i], err = diffing.Compare(ctx, first, other, options)
		}
		if err != nil {
			return "", err
		}
	}
	allowed := newLeeway(results[0], before.report.Findings)
	allowed.edited = editedBetween(before.tree, after.tree)
	allowed.neutral = !slices.ContainsFunc(edits, func(a *attempt) bool { return !a.remedy.Neutral })
	if why := allowed.exceeded(results[1]); why != "" {
		return why, nil
	}
	// Within a part that leaked, no comparison tells the leak's bytes from the rest. Its size does.
	if was, now := size(first), size(patched); max(was-now, now-was) > was/4+512 {
		return "the artifacts' size changed by more than a quarter", nil
	}
	return "", nil
}

// misled names a script among the artifacts in whose code an edit replaces the build's or the
// home's folder. Its users start it from anywhere, and quotes keep a ~ as it is.
func misled(artifacts string, edits []*attempt) string {
	built := edit.NewTree(artifacts)
	for _, a := range edits {
		if !a.remedy.StandIn || a.key.cause != variations.BuildPath && a.key.cause != variations.Home {
			continue
		}
		for _, p := range a.finding.Places {
			if f := built.Open(p.Artifact); f != nil && strings.HasPrefix(f.Text, "#!") && p.Line > 0 && !rules.Remark(f.In(f.Line(p.Line))) {
				return p.Artifact
			}
		}
	}
	return ""
}

func size(folder string) (total int64) {
	// The comparison has just read all of it.
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

func editedBetween(before, after *edit.Tree) []*edit.File {
	return slices.DeleteFunc(after.Changed(), func(f *edit.File) bool {
		was := before.Open(f.Path)
		return was != nil && was.Text == f.Text
	})
}

// leeway is where a patch may change the artifacts.
type leeway struct {
	// files holds the artifacts that leaked, and parts the files and members whose content did.
	files map[string]bool
	parts map[string]*leakedPart
	// headers holds, by [headerKey], the names, modes and owners that leaked.
	headers map[string]bool
	// shuffled tells that some leak is one of order, which may move any line of its part.
	shuffled bool
	// edited are the source files that changed. neutral tells that their edits may be installed.
	edited  []*edit.File
	neutral bool
}

type leakedPart struct {
	// lines holds the numbers of those that leaked. If whole is set, any may change.
	lines map[int]bool
	whole bool
}

func newLeeway(leaks *diffing.Result, findings []report.Finding) *leeway {
	l := &leeway{files: map[string]bool{}, parts: map[string]*leakedPart{}, headers: map[string]bool{}}
	for _, file := range leaks.Files {
		l.files[file.Path] = true
		for _, d := range file.Differences {
			name := partName(file, d)
			if d.Kind != diffing.Text && d.Kind != diffing.Binary {
				l.headers[headerKey(file, d)] = true
				// A file that was not paired with its other side may differ from it anywhere.
				if !isProgram(d) && d.Kind != diffing.OnlyFirst {
					continue
				}
			}
			part := cmp.Or(l.parts[name], &leakedPart{lines: map[int]bool{}})
			for _, line := range linesOf(d) {
				part.lines[line] = true
			}
			part.whole = part.whole || d.Kind != diffing.Text || d.Reordered || d.Count > 0 || d.Note != "" || file.Omitted > 0
			l.parts[name] = part
		}
	}
	for _, f := range findings {
		l.shuffled = l.shuffled || slices.Contains([]string{report.Random, variations.FileOrdering, variations.Locales, variations.Scheduling}, f.Variation)
		// A leak that a probe found does not show between the two builds.
		for _, p := range f.Places {
			if artifact := strings.TrimPrefix(p.Artifact, "../"); len(leaks.Files) == 0 {
				l.files[artifact] = true
				l.parts[artifact] = &leakedPart{whole: true}
				l.parts[strings.Join(append([]string{artifact}, p.Inside...), " / ")] = l.parts[artifact]
			}
		}
	}
	return l
}

// exceeded names the first change that is no leak's, or returns "".
func (l *leeway) exceeded(changes *diffing.Result) string {
	balance, moved := 0, ""
	for _, file := range changes.Files {
		if len(file.Unexamined) > 0 && !l.files[file.Path] {
			return "it changed " + file.Path + ", which had not leaked"
		}
		for _, d := range file.Differences {
			name := partName(file, d)
			switch {
			case d.Kind == diffing.OnlySecond && !isProgram(d):
				balance, moved = balance+max(d.Count, 1), name
			case d.Kind == diffing.OnlyFirst && isProgram(d) && l.parts[name] != nil && !strings.Contains(d.Inside[len(d.Inside)-1], "debug"):
				// The linker makes sections as the code needs them.
			case d.Kind == diffing.OnlyFirst && !l.headers[headerKey(file, d)] && d.DigestOf == nil:
				return "it took " + strings.Join(append([]string{file.Path}, d.Inside...), " / ") + " away"
			case d.Kind == diffing.OnlyFirst && !isProgram(d):
				// A name that leaked changes, so another has to take its place.
				balance, moved = balance-max(d.Count, 1), name
			case d.Follows || d.DigestOf != nil:
			case d.Kind == diffing.Metadata && !l.allowsHeader(file, d):
				return "it changed the " + string(d.Field) + " of " + name + ", which had not leaked"
			case (d.Kind == diffing.Text || d.Kind == diffing.Binary) && !l.allowsContent(file, d):
				return "it changed " + name + " where that had not leaked"
			}
		}
	}
	if balance != 0 {
		return "it changed the number of files, as with " + moved
	}
	return ""
}

func (l *leeway) allowsHeader(file diffing.File, d diffing.Difference) bool {
	switch d.Field {
	case diffing.FieldMode, diffing.FieldOwner, diffing.FieldExecutable, diffing.FieldType, diffing.FieldLinkTarget, diffing.FieldName:
		// gzip leaves out the time only together with the name, which it does not use unasked.
		return l.headers[headerKey(file, d)] || d.Format == diffing.Gzip && l.files[file.Path]
	}
	// A file that was edited has a new time, wherever it is packed.
	return l.files[file.Path] || !d.First.Time.IsZero()
}

func (l *leeway) allowsContent(file diffing.File, d diffing.Difference) bool {
	if part := l.parts[partName(file, d)]; part != nil {
		if part.whole || l.shuffled || !slices.ContainsFunc(linesOf(d), func(line int) bool { return !part.lines[line] }) {
			return true
		}
	}
	member := file.Path
	if len(d.Inside) > 0 {
		member = d.Inside[len(d.Inside)-1]
	}
	// An archive of the source holds the patch as a matter of course.
	_, inSource, _ := strings.Cut(member, "/")
	return slices.ContainsFunc(l.edited, func(f *edit.File) bool {
		return len(d.Inside) == 1 && inSource == f.Path || becomes(f, path.Base(member)) && (l.neutral || isBuildFile(f))
	})
}

// becomes tells whether an artifact is named like a copy of a source file, or like what is configured from it.
func becomes(f *edit.File, name string) bool {
	stem, _, _ := strings.Cut(path.Base(f.Path), ".")
	if isAutoconf := stem == "configure" || path.Ext(f.Path) == ".m4"; isAutoconf && slices.Contains([]string{"configure", "config.status", "aclocal.m4"}, name) {
		return true
	}
	return name == stem || strings.HasPrefix(name, stem+".")
}

// isBuildFile tells a file that only builds run, wherever a copy of it goes.
func isBuildFile(f *edit.File) bool {
	return f.Language == clues.Make || f.Language == clues.Meson ||
		slices.Contains([]string{"CMakeLists.txt", "configure", "configure.ac", "configure.in", "setup.py", "pom.xml", "build.xml"}, path.Base(f.Path))
}

func isProgram(d diffing.Difference) bool { return d.Format == diffing.ELF || d.Format == diffing.PE }

// partName names the file or member that holds a difference. A program's sections
// count as one part, since a string of another length moves all that follows it.
func partName(file diffing.File, d diffing.Difference) string {
	inside := d.Inside
	if last := len(inside) - 1; isProgram(d) && last >= 0 && (d.Kind != diffing.Metadata || strings.HasPrefix(inside[last], ".") && !strings.Contains(inside[last], "/")) {
		inside = inside[:last]
	}
	return strings.Join(append([]string{file.Path}, inside...), " / ")
}

// headerKey goes by the value for modes and owners, since like changes to many members come as one.
func headerKey(file diffing.File, d diffing.Difference) string {
	if d.Field == diffing.FieldMode || d.Field == diffing.FieldOwner {
		return file.Path + "\x00" + string(d.Field) + "\x00" + string(d.First.Data)
	}
	if d.Field == diffing.FieldName || d.Kind == diffing.OnlyFirst {
		// Whether a renamed file is paired with its other side depends on how much of it changed.
		d.Field = ""
	}
	return file.Path + "\x00" + string(d.Field) + "\x00" + strings.Join(d.Inside, "\x00")
}

// linesOf returns the lines that a difference in text takes up in the first build, or the one before which it adds some.
func linesOf(d diffing.Difference) []int {
	lines := []int{d.First.Line}
	for i := range strings.Count(strings.TrimSuffix(string(d.First.Data), "\n"), "\n") {
		lines = append(lines, d.First.Line+1+i)
	}
	return lines
}
