package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// FuzzTextStaysText puts one text in every field. Each format must keep the
// structure that it has with a harmless word there.
func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"<script>alert(1)</script>", `"><img src=x onerror=alert(1)>`, "]]></failure><!--", "&lt;",
		"\x1b[2J\x1b]0;title\a", "\u009b31m", "a\rb\x00\x7f", "\xff\xfe", "\u202eevil", "\uffff", "a\u2028b",
		"x\n::error::boom", "##[error]boom", "```\n# heading", "`", "`` ` ``", "[link](https://example.org)",
		"www.example.org", "me@example.org", "*a* _b_ ~~c~~ | d", "- item", "1. item", "> quote", `a\`, "    indented",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, hostile string) {
		hostile += "x"
		for _, name := range storedNames() {
			r, harmless := filled(t, name, hostile), filled(t, name, "word")
			for _, format := range FormatNames() {
				checkNoControls(t, format, render(t, format, r))
			}
			for format, shape := range map[string]func(*testing.T, string) []string{
				"text": textShape, "junit": xmlShape, "html": xmlShape, "markdown": markdownShape,
			} {
				got := render(t, format, r)
				if a, b := shape(t, got), shape(t, render(t, format, harmless)); !slices.Equal(a, b) {
					t.Errorf("%s has the shape\n%v\nwant\n%v\n%s", format, a, b, got)
				}
			}
			if !json.Valid([]byte(render(t, "sarif", r))) {
				t.Error("the SARIF is not JSON")
			}
		}
	})
}

func checkNoControls(t *testing.T, format, out string) {
	t.Helper()
	control := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	if !utf8.ValidString(out) || strings.ContainsFunc(out, control) {
		t.Errorf("%s holds a control character or a stray byte: %q", format, out)
	}
}

// textShape has an entry for each line: whether a CI runner would obey it.
func textShape(_ *testing.T, out string) []string {
	return mapped(strings.Split(out, "\n"), func(line string) string {
		if strings.Contains(line, "##[") || strings.HasPrefix(strings.TrimSpace(line), "::error") {
			return "command"
		}
		return "line"
	})
}

// xmlShape lists the elements and their attributes' names. It leaves out those of
// the page whose number rightly depends on the text: marks, and the tree.
func xmlShape(t *testing.T, out string) []string {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(out))
	isPage := strings.HasPrefix(out, "<!DOCTYPE")
	decoder.Strict = !isPage
	var shape []string
	for {
		token, err := decoder.RawToken()
		if token == nil {
			if decoder.InputOffset() != int64(len(out)) {
				t.Errorf("%v in\n%s", err, out)
			}
			return shape
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		entry := element.Name.Local + strings.Join(mapped(element.Attr, func(a xml.Attr) string { return " " + a.Name.Local }), "")
		if !isPage || !slices.Contains([]string{"mark", "details", "details open", "summary", "code", "span", "b", "div"}, entry) {
			shape = append(shape, entry)
		}
	}
}

// markdownShape lists the nodes that a parser of GitHub's Markdown finds, but for text.
func markdownShape(t *testing.T, out string) []string {
	t.Helper()
	var shape []string
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(out)))
	err := ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Kind() != ast.KindText {
			shape = append(shape, n.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return shape
}

func TestMarkdownShowsTextAsItIs(t *testing.T) {
	const raw = `1. a*b*_c_ <i> [d](e) \ & $x$ https://example.org`
	var page bytes.Buffer
	if err := goldmark.Convert([]byte(prose(raw)+" "+code("`a`")), &page); err != nil {
		t.Fatal(err)
	}
	wantAll(t, page.String(), `<p>1. a*b*_c_ &lt;i&gt; [d](e) \ &amp; $x$ https://example.org <code>`+"`a`</code></p>")
}

func TestPrintable(t *testing.T) {
	for raw, want := range map[string]string{
		"plain é 世界 \ufffd": "plain é 世界 \ufffd",
		"a\nb\tc\x1b[0m":    `a\nb\tc\x1b[0m`,
		"\xff\u202e\u0085":  `\xff\u202e\u0085`,
	} {
		if got := Printable(raw); got != want {
			t.Errorf("Printable(%q) = %q, want %q", raw, got, want)
		}
	}
}
