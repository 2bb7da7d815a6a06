package edit

import (
	"regexp"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
)

const byteOrderMark = "\ufeff"

// All is the span of the whole file.
func (f *File) All() Span { return Span{0, len(f.Text)} }

// LineAt returns the number of the line that holds an offset, counted from 1.
func (f *File) LineAt(offset int) int { return strings.Count(f.Text[:offset], "\n") + 1 }

// Line returns a line without its end. One past the last is empty.
func (f *File) Line(number int) Span {
	start := 0
	for line := range strings.Lines(f.Text) {
		if number--; number <= 0 {
			break
		}
		start += len(line)
	}
	return f.lineAround(start)
}

func (f *File) lineAround(offset int) Span {
	start := strings.LastIndexByte(f.Text[:offset], '\n') + 1
	if start == 0 && strings.HasPrefix(f.Text, byteOrderMark) {
		start = len(byteOrderMark)
	}
	line, _, _ := strings.Cut(f.Text[start:], "\n")
	return Span{start, start + len(strings.TrimSuffix(line, "\r"))}
}

// next returns the start of the line after the one that holds an offset.
func (f *File) next(offset int) int {
	if n := strings.IndexByte(f.Text[offset:], '\n'); n >= 0 {
		return offset + n + 1
	}
	return len(f.Text)
}

// Statement returns the whole lines of the statement that holds an offset.
func (f *File) Statement(offset int) Span {
	s := f.lineAround(offset)
	for s.Start > len(byteOrderMark) && f.continues(f.lineAround(s.Start-1), s) {
		s.Start = f.lineAround(s.Start - 1).Start
	}
	for f.next(s.End) < len(f.Text) && strings.HasSuffix(f.In(s), `\`) {
		s.End = f.lineAround(f.next(s.End)).End
	}
	if f.Language == clues.Shell || f.Language == clues.Make {
		return s
	}
	for i := s.Start; i < s.End; i++ {
		if f.Text[i] == '(' && f.inCode(i) {
			if end := f.Close(i); end > 0 {
				s.End, i = max(s.End, f.lineAround(end).End), end-1
			}
		}
	}
	return s
}

func (f *File) continues(before, statement Span) bool {
	if f.Language == clues.CMake {
		return !regexp.MustCompile(`^\s*(?:\w+\s*\(|#|$)`).MatchString(f.In(f.lineAround(statement.Start)))
	}
	return strings.HasSuffix(f.In(before), `\`)
}

// Indent returns the white space that starts the line of an offset.
func (f *File) Indent(offset int) string {
	line := f.In(f.lineAround(offset))
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Step returns one level of the file's indentation.
func (f *File) Step() string {
	if m := regexp.MustCompile(`(?m)^(\t|  +)[^\s#*]`).FindStringSubmatch(f.Text); m != nil && len(m[1]) <= 4 {
		return m[1]
	}
	return "    "
}

// Before adds lines above a statement, indented like it.
func (f *File) Before(statement Span, lines ...string) {
	f.AddLines(statement.Start, f.Indent(statement.Start), lines...)
}

// After adds lines below a statement, indented like it.
func (f *File) After(statement Span, lines ...string) {
	f.AddLines(f.next(statement.End), f.Indent(statement.Start), lines...)
}

// AddLines adds lines at the start of a line, or at the end of the file. A tab that
// starts one stands for a level of the file's own indentation, but in a makefile.
func (f *File) AddLines(at int, indent string, lines ...string) {
	var text strings.Builder
	if at == len(f.Text) && f.Text != "" && !strings.HasSuffix(f.Text, "\n") {
		f.Insert(at, "\n")
	}
	for _, line := range lines {
		if code := strings.TrimLeft(line, "\t"); f.Language != clues.Make {
			line = strings.Repeat(f.Step(), len(line)-len(code)) + code
		}
		if line != "" {
			text.WriteString(indent + line)
		}
		text.WriteByte('\n')
	}
	f.Insert(at, text.String())
}

// Past returns the start of the line after a run of statements at the top of the file
// that match a pattern, between which there may be comments. Without any, it is
// the start of the first statement's paragraph, below the file's opening comment.
func (f *File) Past(pattern string) int {
	wanted, remark := regexp.MustCompile(`^(?:`+pattern+`)`), regexp.MustCompile(`^\s*(?:#|//|dnl\b|$)`)
	at, found, parted := f.lineAround(0).Start, false, false
	for start := at; start < len(f.Text); {
		line := f.In(f.lineAround(start))
		end := f.next(start)
		if block := regexp.MustCompile(`^(?s:/\*.*?\*/|[ru]?""".*?"""|[ru]?'''.*?''')`).FindString(f.Text[start:]); block != "" {
			end = f.next(start + len(block))
		} else if pattern != "" && wanted.MatchString(line) {
			end = f.next(f.Statement(start).End)
			at, found = end, true
		} else if !remark.MatchString(line) {
			break
		}
		blank := strings.TrimSpace(line) == ""
		if parted = parted || blank; !found && (blank || !parted) {
			at = end
		}
		start = end
	}
	return at
}

// Definitions returns the other statements that assign a variable which a statement uses.
func (f *File) Definitions(statement Span) []Span {
	names := regexp.MustCompile(`[A-Za-z_]\w*`).FindAllString(f.In(statement), 64)
	if len(names) == 0 {
		return nil
	}
	var found []Span
	assigns := `(?m)^[ \t]*(?:(?:export|override|local|my|our|const|let|var) +)?[$@%]?(?:NAMES)[ \t]*(?:[:+?]?=)|^[ \t]*(?i:set)\((?:NAMES)\b`
	for _, m := range regexp.MustCompile(strings.ReplaceAll(assigns, "NAMES", strings.Join(names, "|"))).FindAllStringIndex(f.Text, 16) {
		if s := f.Statement(m[0]); s != statement {
			found = append(found, s)
		}
	}
	return found
}
