package rules

import (
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

const sorts = `\bsort(?:ed)?\b`

func orderRules() []rule {
	listing := func(pattern string, in ...clues.Language) sign { return text(pattern, in...).unless(sorts) }
	return []rule{{
		id: "find-order", causes: list(byOrder), neutral: true,
		signs: list(
			run("find").unless(`\bsort\b|(?:-exec|xargs)(?: -\w+)* (?:touch|chmod|chown|rm|strip)\b[^&]*$| -delete\b`).fix(onCommand(sortedOutput)).tell(func(m *match) string {
				switch {
				case m.has(` -exec`):
					return "Use find ... -print0 | LC_ALL=C sort -z | xargs -0 instead of -exec."
				case m.has(` -print0`):
					return "Pipe find through LC_ALL=C sort -z."
				case matches(`\$[({]shell find\b`, m.line.text):
					return "Wrap it in $(sort ...)."
				}
				return "Pipe find through LC_ALL=C sort."
			}),
			run("ls").with(` -[a-zA-Z0-9]*[Uf]| --sort=none`).unless(sorts).say("Use LC_ALL=C ls without -U or -f.").fix(onCommand(sortedOutput)),
			run("grep", "du").unless(sorts).say("Pipe its output through LC_ALL=C sort."),
		),
	}, {
		id: "make-wildcard", causes: list(byOrder, byLocale), neutral: true,
		hint: "Wrap $(wildcard ...) in $(sort ...): make leaves the first in the order of the folder or the locale, and sorts the second by bytes.",
		signs: list(text(`\$[({]wildcard\b`, mk).unless(`\bsort\b`).fix(func(s *site) {
			for _, m := range s.file.Find(s.at, `\$[({]wildcard\b`) {
				if end := s.file.Close(m.Start + 1); end > 0 {
					s.file.Wrap(edit.Span{Start: m.Start, End: end}, "$(sort ", ")")
				}
			}
		})),
	}, {
		id: "listing-call", causes: list(byOrder), neutral: true,
		signs: list(
			listing(`\b(?:listdir|scandir|iterdir|[ir]?glob)\(`, python).say("Wrap the listing in sorted().").
				fix(both(wrap(`\b(?:listdir|iterdir|[ir]?glob)\(`, "sorted(", ")"), wrap(`\bscandir\(`, "sorted(", ", key=lambda entry: entry.name)"))),
			listing(`\bf?walk\(`, python).say("Sort the folders and the files in place, in the loop over os.walk.").fix(sortedWalk),
			text(`\.Readdir(?:names)?\(|\.ReadDir\(-?\d`, golang).say("Sort the names with slices.Sort, or use os.ReadDir, which sorts.").fix(sortedReaddir),
			listing(`\bread_dir\(|\bWalkDir::new\(`, rust).say("Collect the entries in a Vec and sort it.").fix(sortedReadDir),
			text(`\b(?:readdir(?:64|_r)?|n?ftw|fts_read)\s*\(|directory_iterator\b`, c).say("Use scandir with a comparison by strcmp."),
			listing(`\breaddir\b|\bfind(?:depth)?\s*\(`, perl).say("Use sort readdir, or give File::Find preprocess => sub { sort @_ }.").fix(swap(
				`\bwhile\s*\(\s*(?:defined\s*\(\s*)?(my \$\w+|\$\w+)\s*=\s*readdir\s*\(?\s*(\$?\w+)[\s)]*\{`, `foreach \1 (sort readdir \2) {`,
				`^[^$]*(?:@|\bfor(?:each)?\b).*?(?P<it>\breaddir\b)`, `sort readdir`,
				`\bfind\s*\(\s*(\\&\w+)\s*,`, `find({ wanted => \1, preprocess => sub { sort @_ } },`,
			)),
			listing(`\b(?:opendir|readdir|glob)(?:Sync)?\(`, js).say("Call sort() on the names.").fix(wrap(`\b(?:readdir|glob)Sync\(`, "", ".sort()")),
			listing(`\.list(?:Files)?\(|\bFiles\.(?:walk|find|newDirectoryStream)`, java).say("Sort the files with Arrays.sort or Stream.sorted.").
				fix(wrap(`\bFiles\.(?:walk|find|list)\(`, "", ".sorted()")),
			listing(`\bDir\.(?:entries|children|each_child|foreach)\b`, ruby).say("Call sort on the names.").fix(wrap(`\bDir\.(?:entries|children)\(`, "", ".sort")),
			text(`\breaddir\(|(?:Directory|Filesystem)Iterator\(|\b(?:GLOB_NOSORT|SCANDIR_SORT_NONE)\b`, php).say("Use scandir or glob, which sort."),
			text(`\[(?:eval )?glob\b`, tcl, other).unless(`\blsort\b`).say("Wrap glob in lsort.").fix(func(s *site) {
				for _, m := range s.file.FindText(s.at, s.sign.pattern) {
					if end := s.file.Close(m.Start); end > 0 {
						s.file.Wrap(edit.Span{Start: m.Start, End: end}, "[lsort ", "]")
					}
				}
			}),
			listing(`\blfs\.dir\(|\b(?:readdir|listFiles|getDirectoryContents|listDirectory)\b\s*[("]`, lua, other),
		),
	}}
}

func sortedOutput(s *site, command edit.Command) {
	words, last := command.Words, len(command.Words)-1
	for i, w := range words {
		// Only where {} comes last can xargs take the place of -exec.
		if w.Text != "-exec" {
			continue
		}
		if i+2 < last && words[last-1].Text == "{}" && command.HasShell() && !matches(` -o | -exec.* -exec`, command.Args()) {
			each := map[bool]string{false: "-n1 "}[words[last].Text == "+"]
			s.file.Replace(edit.Span{Start: w.Start, End: command.End}, "-print0 | LC_ALL=C sort -z | xargs -0r "+each+command.Join(words[i+1:last-1]))
		}
		return
	}
	switch output := s.file.In(command.Output); {
	case matches(` -print0`, command.Args()):
		command.Pipe("LC_ALL=C sort -z")
	case matches(`^\$[({]shell\b`, output) && s.file.Language == mk && !command.Piped:
		s.file.Wrap(command.Output, "$(sort ", ")")
	default:
		command.Pipe("LC_ALL=C sort")
	}
}

func sortedWalk(s *site) {
	m := s.file.Find(s.at, `\bfor \(?\w+, (\w+), (\w+)\)? in .*:\s*$`)
	if len(m) == 0 || s.inlined() {
		return
	}
	folders, files := m[0].Groups[1], m[0].Groups[2]
	if folders == "_" {
		folders = "folders"
		s.swapIn(s.at, `, (?P<it>_),`, folders)
	}
	body := s.file.Line(s.file.LineAt(s.at.End) + 1)
	if !strings.Contains(s.file.In(body), folders+".sort()") {
		s.file.Before(body, folders+".sort()", files+".sort()")
	}
}

// sortedReaddir sorts the result once its error has been looked at.
func sortedReaddir(s *site) {
	m := s.file.Find(s.at, `^\s*(\w+), \w+ :?= .*\.Read[dD]ir(names)?\(`)
	if len(m) == 0 {
		return
	}
	name, at := m[0].Groups[1], s.at
	if next := s.file.Line(s.file.LineAt(at.End) + 1); matches(`^\s*if \w+ != nil \{$`, s.file.In(next)) {
		at.End = max(at.End, s.file.Close(next.End-1))
	}
	line := "sort.Slice(" + name + ", func(i, j int) bool { return " + name + "[i].Name() < " + name + "[j].Name() })"
	if m[0].Groups[2] != "" {
		line = "sort.Strings(" + name + ")"
	}
	if !strings.Contains(s.file.Text, line) {
		s.need("sort")
		s.file.After(at, line)
	}
}

func sortedReadDir(s *site) {
	if m := s.file.Find(s.at, `^\s*for \w+ in (?P<it>.*\bread_dir\(.*?) \{\s*$`); len(m) > 0 {
		s.file.Before(s.at, "let mut entries: Vec<_> = "+m[0].Groups[1]+".collect();", "entries.sort_by_key(|entry| entry.as_ref().ok().map(|entry| entry.path()));")
		s.file.Replace(m[0].Span, "entries")
	}
}
