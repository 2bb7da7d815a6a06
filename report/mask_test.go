package report

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

const testSecret = "q7Zr2KxW9mB4vT6yLd8NcF3hJs5G"

func TestSecretsAreKnownByName(t *testing.T) {
	for want, names := range map[string]string{
		masked: "GITHUB_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD DB_PASS api_key APIKEY SSHPASS GH_PAT " +
			"npm_config__authToken SENTRY_DSN CI_JOB_JWT DOCKER_AUTH_CONFIG --password -Dgpg.passphrase",
		testSecret: "PWD OLDPWD PATH GIT_AUTHOR_NAME KEYBOARD GOPRIVATE BYPASS_CACHE GIT_CONFIG_KEY_0 GITHUB_SHA",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := NewMasker([]string{name + "=" + testSecret}).Text(testSecret); got != want {
				t.Errorf("the value of %s shows as %s", name, got)
			}
		}
	}
}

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

func TestLongValuesAreMaskedWhole(t *testing.T) {
	long := fmt.Sprintf("%x", rand.New(rand.NewPCG(3, 4)).Perm(1000))
	long = strings.ReplaceAll(long, " ", "")
	for _, form := range []string{"+ ID_TOKEN=%s make", "Authorization: Bearer %s sent", "Cookie: %s", "{'X-Api-Key': '%s'}"} {
		secret := long
		if strings.HasPrefix(form, "Cookie") {
			secret = "theme=dark; id=" + long
		}
		if got, want := NewMasker(nil).Text(fmt.Sprintf(form, secret)), fmt.Sprintf(form, masked); got != want {
			t.Errorf("got %.80s, want %s", got, want)
		}
	}
}

func TestShortPasswordGoesWithItsUser(t *testing.T) {
	if got := NewMasker(nil).Text("curl -u me:pw example.org"); got != "curl -u *** example.org" {
		t.Errorf("got %s", got)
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

// A search that ran on to the end of the text after each name would take hours.
func TestManyAssignmentsInOneLine(t *testing.T) {
	line := strings.Repeat("key=name ", 100_000) + strings.Repeat("token:f(),", 20_000)
	if NewMasker(nil).Text(line) != line {
		t.Error("the line was changed")
	}
}

func TestOptionsThatHoldNoPassword(t *testing.T) {
	for _, line := range []string{
		"date -u +%H:%M:%S", "mkdir -p build", "docker run -u 1000:1000 -p 8080:8080 image", "sort -u names", "mysql -p shop",
		"zip -r a.zip src; cp -P from to", "curl -u me:*** -o output", "curl -u $USER:$PASSWORD", `login --password "$(cat file)"`,
		"BUILD_KEY=$(uname -r)", "cache_key=hash(os.uname())", "if token==other:", "docker login --password-stdin registry.example",
		"curl -H 'Authorization: Bearer $TOKEN'", "python3 -m tokenize input.py", "gcc -Wno-pass-failed main.c -lsecret util.o",
		"make token_table install", "curl -u me:$PASSWORD", "curl -u me:$(cat file)", "cc -o login -pthread login.c", "find . -name login -print",
		"files.sort(key=os.path.getmtime)", "json.dump(d, f, sort_keys=True)", "key=uuid.uuid4().hex", "token=b64encode(os.urandom(8))",
		"./configure --disable-auth CFLAGS=-O2 --with-passwd-file=/none/passwd", "bison --token-table parse.y", "gperf --key-positions=1,2,3",
	} {
		if got := NewMasker(nil).Text(line); got != line {
			t.Errorf("%s shows as %s", line, got)
		}
	}
}

func FuzzMaskedTextKeepsNoPassword(f *testing.F) {
	f.Add(`sh -c 'curl -u "a:b c" --token=d' && KEY=e ['zip', '-P', 'f']`)
	f.Fuzz(func(t *testing.T, before string) {
		if got := NewMasker(nil).Text(before + "\ncurl -u me:" + testSecret); strings.HasSuffix(got, testSecret) {
			t.Errorf("got %q", got)
		}
	})
}

func TestColourDoesNotHideASecret(t *testing.T) {
	m := NewMasker([]string{"DB_PASSWORD=hunter22"})
	if got := LogLine(m.Text("is hun\x1b[01;31m\x1b[Kter\x1b[m\x1b[K22\n")); got != "is ***" {
		t.Errorf("got %q", got)
	}
}

func TestMaskerText(t *testing.T) {
	socket := t.TempDir()
	m := NewMasker([]string{
		"API_TOKEN=" + testSecret, "DB_PASSWORD=p@ss w0rd", "USE_TOKEN=true", "SSH_AUTH_SOCK=" + socket, "EMPTY_SECRET=", "--key=2,2n",
		"https_proxy=http://me:pr0xy%21@proxy.example:3128", "DEPLOY_KEY=first-line-of-the-key\nsecond-line-of-the-key\n",
	})
	for text, want := range map[string]string{
		"Bearer " + testSecret + " sent":                    "Bearer *** sent",
		"cut " + testSecret[3:20] + " short":                "cut *** short",
		"?password=p%40ss+w0rd&x":                           "?password=***&x",
		"p\x00@\x00s\x00s\x00 \x00w\x000\x00r\x00d\x00":     "***\x00",
		"7040737320773072642e":                              "***2e",
		"proxy said pr0xy! is wrong":                        "proxy said *** is wrong",
		"| second-line-of-the-key":                          "| ***",
		"git clone https://ci:unheard@example.org/a@b":      "git clone https://ci:***@example.org/a@b",
		"https://0123456789abcdef0123@example.org":          "https://***@example.org",
		"https://0123456789abcdef0123:basic@example.org":    "https://***@example.org",
		"ssh://git@example.org:22/a https://example.org:8/": "ssh://git@example.org:22/a https://example.org:8/",
		"sort --key=2,2n":                                   "sort --key=2,2n",
		"true " + socket:                                    "true " + socket,
	} {
		if got := m.Text(text); got != want {
			t.Errorf("%q shows as %q, want %q", text, got, want)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		if got := m.Text(base64.StdEncoding.EncodeToString([]byte(user + testSecret))); !strings.Contains(got, masked) || len(got) > 15 {
			t.Errorf("in base64 after %q, it shows as %s", user, got)
		}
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

func TestWriterMasksHoweverTheLogIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m := NewMasker([]string{"API_TOKEN=" + testSecret})
	for before := range len(testSecret) + 1 {
		padding := strings.Repeat("-", maxLine-before)
		log := "a " + testSecret + " b\n\n" + padding + testSecret + "-\nlast " + testSecret[:8]
		var out strings.Builder
		w := m.Writer(&out)
		for log != "" {
			n := min(len(log), 1+random.IntN(40))
			if written, err := w.Write([]byte(log[:n])); written != n || err != nil {
				t.Fatalf("wrote %d of %d: %v", written, n, err)
			}
			log = log[n:]
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		got := strings.Replace(out.String(), padding, "", 1)
		long, ok := strings.CutPrefix(got, "a *** b\n\n")
		if long, ok2 := strings.CutSuffix(long, "-\nlast ***"); !ok || !ok2 || len(strings.Trim(long, "*")) >= minSecret {
			t.Fatalf("with %d bytes before the cut: %q", before, got)
		}
	}
}
