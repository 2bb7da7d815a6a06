package edit

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// Top returns where a definition goes that the whole file may use: below its imports and settings.
func (f *File) Top() int {
	if file, set := f.parseGo(parser.ImportsOnly); file != nil && len(file.Decls) > 0 {
		return f.next(set.Position(file.Decls[len(file.Decls)-1].End()).Offset)
	}
	return f.Past(map[clues.Language]string{
		clues.Shell:      `set +[-+]`,
		clues.Make:       `\.POSIX:`,
		clues.Python:     `import |from \S+ import `,
		clues.Perl:       `(?:use|package) .*;`,
		clues.Ruby:       `require`,
		clues.Go:         `package `,
		clues.Java:       `(?:import|package) `,
		clues.JavaScript: `import .*["'];?$|(?:const|let|var) .*\brequire\(|["']use strict`,
	}[f.Language])
}

// Import makes modules of Python or packages of Go known, unless they are.
func (f *File) Import(names ...string) {
	for _, name := range slices.Sorted(slices.Values(names)) {
		if f.Language == clues.Go {
			f.importGo(name)
		} else if !f.Has(`^import (?:[\w.]+, *)*` + name + `(?:\.\w+)?\s*(?:[,#]|$)`) {
			f.importPython(name)
		}
	}
}

func (f *File) importPython(name string) {
	at := f.Past(`from __future__ `)
	for _, m := range f.FindText(Span{at, max(at, f.Top())}, `(?m)^(?:import (\w+)|from )`) {
		if at = m.Start; m.Groups[1] == "" || m.Groups[1] > name {
			break
		}
		at = f.next(m.Start)
	}
	f.AddLines(at, "", "import "+name)
}

func (f *File) parseGo(mode parser.Mode) (*ast.File, *token.FileSet) {
	if f.Language != clues.Go {
		return nil, nil
	}
	set := token.NewFileSet()
	file, err := parser.ParseFile(set, f.Path, f.Text, mode|parser.SkipObjectResolution)
	if err != nil {
		return nil, nil
	}
	return file, set
}

// importGo only notes the package at the end of the imports. [File.TidyImports] puts it in its place.
func (f *File) importGo(name string) {
	if !f.Has(`^(?:import|\t) ?"` + name + `"`) {
		f.AddLines(f.Top(), "", "import "+strconv.Quote(name))
	}
}

// TidyImports joins the imports that [File.Import] added to a Go file with its first
// group, as gofmt orders them, and takes out those of the given packages that are not used.
func (f *File) TidyImports(doubtful ...string) {
	file, set := f.parseGo(parser.ImportsOnly)
	if file == nil || len(file.Decls) == 0 {
		return
	}
	span := func(n ast.Node) Span { return Span{set.Position(n.Pos()).Offset, set.Position(n.End()).Offset} }
	var first Span
	var group []string
	rest := ""
	for _, declaration := range file.Decls {
		s := span(declaration)
		text := strings.TrimSpace(strings.TrimPrefix(f.In(s), "import"))
		switch {
		case text == `"C"`:
		case first == Span{}:
			head, tail, parted := strings.Cut(strings.Trim(strings.ReplaceAll(text, "\r", ""), "()\n"), "\n\n")
			if first, group = s, strings.Split(head, "\n"); parted {
				rest = "\n\n" + tail
			}
		case strings.HasPrefix(text, `"`):
			group = append(group, text)
			f.Replace(Span{s.Start, f.next(s.End)}, "")
		}
	}
	var kept []string
	for _, line := range group {
		line = strings.TrimSpace(line)
		name := strings.Trim(line, `"`)
		if !slices.Contains(doubtful, name) || len(f.Find(f.All(), `\b`+regexp.QuoteMeta(path.Base(name))+`\.[A-Z]`)) > 0 {
			kept = append(kept, line)
		}
	}
	if !slices.ContainsFunc(kept, func(line string) bool { return strings.HasPrefix(line, "//") }) {
		slices.SortStableFunc(kept, func(a, b string) int {
			return strings.Compare(a[max(strings.IndexByte(a, '"'), 0):], b[max(strings.IndexByte(b, '"'), 0):])
		})
	}
	switch {
	case len(kept) == len(group) && len(f.pending) == 0:
	case len(kept) == 0 && rest == "":
		f.Replace(Span{first.Start, f.next(f.next(first.End))}, "")
	default:
		f.Replace(first, "import (\n\t"+strings.Join(kept, "\n\t")+rest+"\n)")
	}
}
