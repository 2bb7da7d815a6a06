package job

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestListsAsPeopleSaveThem(t *testing.T) {
	t.Chdir(t.TempDir())
	folder, _ := os.Getwd()
	if os.Mkdir("my tool", 0o755) != nil || os.WriteFile("my tool/sandrepro.toml", nil, 0o644) != nil {
		t.Fatal("cannot set up")
	}
	const clean = "# first\ndeb:hello\n\n  deb:sl=1:5.02-1\t# pinned\n./my tool/\nhttps://example.org/a.git#v1 # tag\ngit@example.org:a.git"
	want := []Subject{"deb:hello", "deb:sl=1:5.02-1", Subject(folder + "/my tool"), "https://example.org/a.git#v1", "git@example.org:a.git"}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", " \r\n"), strings.ReplaceAll(clean, "\n", "\r"), "# caf\xe9\n" + clean + "\u00a0\n", wide} {
		if got, err := ReadList("list", strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestSubjectsThatAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"hello": "write deb:NAME", "deb:Hello": "not a package name", "deb:a=": "not a version", "deb:a\x1b": "not one line",
		".": "has no sandrepro.toml", "subject.go": "give it with --list", "--upload-pack=x@y:z": "cannot read",
		"https://hunter2@example.org/a.git": "holds a user or a token",
	} {
		_, err := ReadList("list", strings.NewReader("deb:fine\r\n"+line))
		if err == nil || !strings.HasPrefix(err.Error(), "list:2: ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add("\ufeff# a\r\ndeb:a=1 # b\nssh://a/b#c")
	f.Fuzz(func(t *testing.T, text string) {
		subjects, err := ReadList("list", strings.NewReader(text))
		for _, subject := range subjects {
			if again, fault := ParseSubject(string(subject)); err == nil && (fault != nil || again != subject) {
				t.Errorf("%q became %q, %v", subject, again, fault)
			}
		}
	})
}
