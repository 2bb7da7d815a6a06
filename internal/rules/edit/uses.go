package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

// Holder is a variable or a function that gives the value of a statement.
type Holder struct {
	Name string
	// Called is set for a function, which reads its value anew each time.
	Called bool
}

// Holders returns the names through which a statement's value is known elsewhere in the file.
func (f *File) Holders(statement Span) []Holder {
	const (
		assigned = `^\s*(?:(?:export|override|local|readonly|my|our|const|let|var|def) +)?[$@%]?([A-Za-z_][\w.]*)(?:, *\w+)?[ \t]*(?:[:+?!]?=)(?:[^=~]|$)|` +
			`^\s*(?i:set)\(\s*(\w+)|\bOUTPUT_VARIABLE\s+(\w+)`
		function = `(?m)^[ \t]*(?:(?:export|async) +)*(?:(?:def|function|sub|func) +(?:\([^()]*\) *|self\.)?(\w+)|(\w+) *\(\) *\{|(?:const|let|var) +(\w+) *=.*=>)`
	)
	var holders []Holder
	for _, m := range f.FindText(statement, assigned) {
		holders = append(holders, Holder{strings.Join(m.Groups[1:], ""), len(f.Find(statement, `=>|\blambda\b|\bfunc(?:tion)? *\(`)) > 0})
	}
	// Ruby, Perl and the shell give a function's last value with no word for it.
	implicit := len(holders) == 0 && slices.Contains([]clues.Language{clues.Ruby, clues.Perl, clues.Shell}, f.Language) &&
		len(f.FindText(Span{statement.Start, f.lineAround(f.next(statement.End)).End}, `(?m)(?:^|[;\s])(?:end|\})\s*$`)) > 0
	if implicit || len(f.Find(statement, `\breturn\b`)) > 0 {
		if above := f.FindText(Span{0, statement.End}, function); len(above) > 0 {
			holders = append(holders, Holder{strings.Join(above[len(above)-1].Groups[1:], ""), true})
		}
	}
	return holders
}

// Uses returns where the file reads a name.
func (f *File) Uses(h Holder) []Match {
	name := regexp.QuoteMeta(h.Name)
	switch {
	case f.Language == clues.Make:
		return f.Find(f.All(), `\$[({]`+name+`[)}:]|\$\$`+name+`\b`)
	case (f.Language == clues.Shell || f.Language == clues.Perl || f.Language == clues.PHP) && !h.Called:
		return f.Find(f.All(), `\$(?:\{|\(\([^)]*\b)?`+name+`\b`)
	}
	return f.Find(f.All(), `\b`+name+`\b`)
}

// Conditions returns the parts of a statement by which it chooses what to do. A test
// for emptiness is none, since it comes out alike for every value that is there.
func (f *File) Conditions(statement Span) []Span {
	const empty = `^\W*(?:test\s+|\[\[?\s+)?-[zn]\s+\S+[\s\]]*$|^\s*\((?:\s*,\s*\$[({]\w+[)}]|\$[({]\w+[)}]\s*,)\s*\)\s*$|` +
		`^[\s(]*(?:(?i:not|defined)\s+|!)?\$?[\w.]+(?:\s+is(?: not)? None|\s*[!=]=+\s*(?:""|''|nil|null))?[\s)]*$`
	start, end := `\b(?:(?:els?e?)?if|unless|while|until|switch|case|match|assert)\b`, `;|:(?:\s|$)|\s\{|\s(?:then|else)\b|$`
	if f.Language == clues.Shell || f.Language == clues.Make {
		start, end = `(?:^|[;&|({])[\s@]*(?P<it>(?:(?:el)?if|while|until|case|test|\[\[?|(?:else +)?ifn?eq|findstring|filter(?:-out)?))[\s(]`, `;|\sin\b|$`
	}
	var found []Span
	for _, m := range f.Find(statement, start) {
		head := f.head(m.Span, statement, end)
		chooses := slices.Contains([]string{"case", "switch", "match"}, f.In(m.Span))
		if chooses || len(f.FindText(head, empty)) == 0 {
			found = append(found, head)
		}
	}
	return found
}

// head returns the condition after a keyword, which reaches to a pattern unless brackets bound it.
func (f *File) head(keyword, statement Span, end string) Span {
	head := Span{keyword.End, f.FindText(Span{keyword.End, statement.End}, end)[0].Start}
	switch rest := strings.TrimLeft(f.In(head), " "); {
	case f.Language == clues.Make && strings.HasSuffix(f.Text[:keyword.Start], "$("):
		head.End = max(f.Close(keyword.Start-1)-1, head.Start)
		if arguments := f.Arguments(head); f.In(keyword) == "if" && len(arguments) > 0 {
			head.End = head.Start + strings.Index(f.In(head), arguments[0]) + len(arguments[0])
		}
	case f.Language == clues.Go && strings.HasPrefix(f.Text[head.End:], ";"):
		return f.head(Span{keyword.Start, head.End + 1}, Span{statement.Start, max(statement.End, head.End+1)}, end)
	case strings.HasPrefix(rest, "(") && f.Language != clues.Python:
		head.End = max(f.Close(head.End-len(rest)), head.Start)
	case slices.Contains([]string{"test", "[", "[["}, f.In(keyword)):
		head.End = f.FindText(head, `(?:&&|\|\|) *[^ $"-]|$`)[0].Start
	}
	return head
}

// Decision is a condition that a value reaches.
type Decision struct {
	Span
	// Called tells that the value came by way of a function.
	Called bool
}

// Decisions follows a statement's value through the file's variables and functions
// to the conditions that read it. It goes by names, and knows no scopes.
func (f *File) Decisions(statement Span) []Decision {
	const mostNames, mostUses = 32, 64
	var found []Decision
	holders := f.Holders(statement)
	for i := 0; i < len(holders) && i < mostNames; i++ {
		h := holders[i]
		uses := f.Uses(h)
		for _, use := range uses[:min(len(uses), mostUses)] {
			user := f.Statement(use.Start)
			conditions := f.Conditions(user)
			if at := slices.IndexFunc(conditions, use.overlaps); at >= 0 {
				found = append(found, Decision{conditions[at], holders[0].Called || h.Called})
			}
			for _, next := range f.Holders(user) {
				if !slices.Contains(holders, next) {
					holders = append(holders, next)
				}
			}
		}
	}
	return found
}
