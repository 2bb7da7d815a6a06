package report

import (
	"reflect"
	"strings"
	"testing"
)

const testSecret, masked, minSecret = "q7Zr2KxW9mB4vT6yLd8NcF3hJs5G", "***", 4

func TestSecretsWithinWords(t *testing.T) {
	for _, word := range []string{
		"CFLAGS=-DAPI_TOKEN=%s", "--build-arg=NPM_TOKEN=%s", "--prepare=TOKEN=%s npm ci", `make FLAGS="-O2 -DTOKEN=%s"`,
		"--//registry.example/:_authToken=%s", "https://example.org/a?v=1&access_token=%s&b=2",
		"Authorization: Bearer %s", "curl -H 'PRIVATE-TOKEN: %s' example.org",
	} {
		word = strings.Replace(word, "%s", testSecret, 1)
		r := Mask(&Report{Findings: []Finding{{Path: []Step{{Process: []string{"run", word}}}}}}, nil)
		if got, want := r.Findings[0].Path[0].Process[1], strings.Replace(word, testSecret, masked, 1); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPasswordsOfOptions(t *testing.T) {
	const password = "hunter22"
	for _, line := range []string{
		"curl -u me:%s", "curl -ume:%s", "/usr/bin/curl -fsSLu me@example.org:%s", "curl --user me:%s", "curl --user=me:%s",
		"curl -U me:%s", "curl --proxy-user me:%s", "curl -u %s:", "./fetch -u me:%s", "curl -E client.pem:%s", "curl -b id=1;s=%s",
		"wget --password %s", "wget --http-password=%s", "keytool -storepass %s", "openssl rsa -passin pass:%s",
		"mysql -uroot -p%s", "sshpass -p %s ssh", "docker login -u me -p %s", "twine upload -p %s", "zip -r -P %s a.zip", "7z a -p%s",
		"npm config set //registry.example/:_authToken %s", "curl -H X-Auth-Key:%s", "curl -H Cookie:session=%s", "git clone https://me:%s@example.org/a",
	} {
		argv := strings.Fields(strings.Replace(line, "%s", password, 1))
		typed := ShellWords(argv)
		for where, r := range map[string]*Report{
			"the command":     {Command: argv},
			"a shell's":       {Command: []string{"sh", "-c", "cd src && " + typed + "; make"}},
			"an ancestor":     {Findings: []Finding{{Process: []string{"date"}, Ancestors: [][]string{argv}}}},
			"a source line":   {Findings: []Finding{{Source: &Source{Text: "\t" + typed}}}},
			"an excerpt":      {Findings: []Finding{{Places: []Place{{First: "made by " + typed}}}}},
			"a log":           {Error: &Error{Log: []string{"+ " + ShellWords([]string{"sh", "-c", typed})}}},
			"a Python's list": {Error: &Error{Log: []string{"Command ['" + strings.Join(argv, "', '") + "'] failed"}}},
		} {
			if got := render(t, "json", Mask(r, nil)); strings.Contains(got, password[:minSecret]) || !strings.Contains(got, masked) {
				t.Errorf("%s as %s:\n%s", line, where, got)
			}
		}
	}
}

func TestPasswordThatLooksLikeAnExpression(t *testing.T) {
	for _, password := range []string{"$ecret-22", "hunter(22", "=hunter22"} {
		if got := Mask(&Report{Command: []string{"curl", "-u", "me:" + password}}, nil).Command[2]; got != "me:"+masked {
			t.Errorf("%s shows as %s", password, got)
		}
	}
	if got := NewMasker(nil).Text("Login(password=hunter22)"); strings.Contains(got, "hunter") {
		t.Errorf("got %s", got)
	}
}

func TestColourDoesNotHideASecret(t *testing.T) {
	m := NewMasker([]string{"DB_PASSWORD=hunter22"})
	if got := LogLine(m.Text("is hun\x1b[01;31m\x1b[Kter\x1b[m\x1b[K22\n")); got != "is ***" {
		t.Errorf("got %q", got)
	}
}

func TestNoFormatShowsASecret(t *testing.T) {
	for _, name := range storedNames() {
		r := rewrite(stored(t, name), func(s string, kind textKind) string {
			if kind == ownText {
				return s
			}
			return s + testSecret
		})
		r = Mask(r, []string{"API_TOKEN=" + testSecret})
		for _, format := range FormatNames() {
			if got := render(t, format, r); strings.Contains(got, testSecret[:minSecret]) {
				t.Errorf("%s as %s:\n%s", name, format, got)
			}
		}
	}
}

func TestMaskLeavesAllElseAlone(t *testing.T) {
	r := stored(t, "leaky")
	got := Mask(r, []string{"A_TOKEN=unreproducible", "B_TOKEN=kernel"})
	if got.Verdict != Unreproducible || got.Findings[0].Variation != "kernel" || !strings.HasPrefix(got.Findings[0].Hint, "Leave the *** out") {
		t.Errorf("got %+v", got)
	}
	if !reflect.DeepEqual(r, stored(t, "leaky")) {
		t.Error("the original was changed")
	}
	if render(t, "json", Mask(r, []string{"API_TOKEN=" + testSecret})) != render(t, "json", r) {
		t.Error("a report with no secret in it was changed")
	}
}

func TestMaskKnowsSecretsOnCommandLines(t *testing.T) {
	for _, command := range [][]string{
		{"make", "SIGN_KEY=" + testSecret},
		{"publish", "--token", testSecret},
		{"sh", "-c", "cd src; SIGN_KEY=" + testSecret + " make"},
		{"sh", "-c", "export A=1 SIGN_KEY='" + testSecret + "'; make"},
	} {
		r := Mask(&Report{Command: command, Error: &Error{Log: []string{"using " + testSecret + " now"}}}, nil)
		if strings.Contains(strings.Join(r.Command, " "), testSecret[:minSecret]) || r.Error.Log[0] != "using *** now" {
			t.Errorf("%q logs %q", r.Command, r.Error.Log)
		}
	}
}

func TestNoCutOfAnExcerptShowsASecret(t *testing.T) {
	text := "<<<" + testSecret + ">>>"
	for start := range text {
		for end := start; end <= len(text); end++ {
			place := Place{First: text[start:end], Second: "..." + text[start:end] + "…"}
			place = Mask(&Report{Findings: []Finding{{Places: []Place{place}}}}, []string{"KEY=" + testSecret}).Findings[0].Places[0]
			for _, got := range []string{place.First, place.Second} {
				if len(strings.Trim(got, "<>*.…")) >= minSecret {
					t.Fatalf("%q shows as %q", text[start:end], got)
				}
			}
		}
	}
}
