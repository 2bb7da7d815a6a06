package redact

import (
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

const testSecret = "q7Zr2KxW9mB4vT6yLd8NcF3hJs5G"

func TestSecretsAreKnownByName(t *testing.T) {
	for want, names := range map[string]string{
		Mark: "GITHUB_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD DB_PASS api_key APIKEY SSHPASS GH_PAT " +
			"npm_config__authToken SENTRY_DSN CI_JOB_JWT DOCKER_AUTH_CONFIG --password -Dgpg.passphrase",
		testSecret: "OLDPWD PATH GIT_AUTHOR_NAME KEYBOARD GOPRIVATE BYPASS_CACHE GIT_CONFIG_KEY_0 GITHUB_SHA",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := New([]string{name + "=" + testSecret}).Text(testSecret); got != want {
				t.Errorf("the value of %s shows as %s", name, got)
			}
		}
	}
}

func TestLongValuesAreMaskedWhole(t *testing.T) {
	long := fmt.Sprintf("%x", rand.New(rand.NewPCG(3, 4)).Perm(1000))
	long = strings.Trim(strings.ReplaceAll(long, " ", ""), "[]")
	for _, form := range []string{"+ ID_TOKEN=%s make", "Authorization: Bearer %s sent", "Cookie: %s", "{'X-Api-Key': '%s'}"} {
		secret := long
		if strings.HasPrefix(form, "Cookie") {
			secret = "theme=dark; id=" + long
		}
		if got, want := New(nil).Text(fmt.Sprintf(form, secret)), fmt.Sprintf(form, Mark); got != want {
			t.Errorf("got %.80s, want %s", got, want)
		}
	}
}

func TestTokensWithDotsAreKnownByTheirStart(t *testing.T) {
	for _, start := range []string{"hvs.", "ya29.", "xoxe-1-", "SG." + testSecret + ".", "eyJhbGciOiJIUzI1NiJ9.eyJhIjoxfQ."} {
		if got := New(nil).Text("sent " + start + testSecret + " today"); got != "sent *** today" {
			t.Errorf("got %s", got)
		}
	}
}

func TestShortPasswordGoesWithItsUser(t *testing.T) {
	if got := New(nil).Text("curl -u me:pw example.org"); got != "curl -u *** example.org" {
		t.Errorf("got %s", got)
	}
}

// A search that ran on to the end of the text after each name would take hours.
func TestManyAssignmentsInOneLine(t *testing.T) {
	line := strings.Repeat("key=name ", 100_000) + strings.Repeat("token:f(),", 20_000)
	if New(nil).Text(line) != line {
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
		"base-passwd:amd64=3.6.1", "BUILD_KEY=linux-amd64",
	} {
		if got := New(nil).Text(line); got != line {
			t.Errorf("%s shows as %s", line, got)
		}
	}
}

func FuzzMaskedTextKeepsNoPassword(f *testing.F) {
	f.Add(`sh -c 'curl -u "a:b c" --token=d' && KEY=e ['zip', '-P', 'f']`)
	f.Fuzz(func(t *testing.T, before string) {
		if got := New(nil).Text(before + "\ncurl -u me:" + testSecret); strings.HasSuffix(got, testSecret) {
			t.Errorf("got %q", got)
		}
	})
}

func TestMaskerText(t *testing.T) {
	socket := t.TempDir()
	m := New([]string{
		"API_TOKEN=" + testSecret, "DB_PASSWORD=p@ss w0rd", "USE_TOKEN=true", "SSH_AUTH_SOCK=" + socket, "EMPTY_SECRET=", "--key=2,2n",
		"https_proxy=http://me:pr0xy%21@proxy.example:3128", "DEPLOY_KEY=first-line-of-the-key\nsecond-line-of-the-key\n",
	})
	for text, want := range map[string]string{
		"Bearer " + testSecret + " sent":                               "Bearer *** sent",
		"cut " + testSecret[3:20] + " short":                           "cut *** short",
		"?password=p%40ss+w0rd&x":                                      "?password=***&x",
		"p\x00@\x00s\x00s\x00 \x00w\x000\x00r\x00d\x00":                "***\x00",
		"7040737320773072642e":                                         "***2e",
		"proxy said pr0xy! is wrong":                                   "proxy said *** is wrong",
		"| second-line-of-the-key":                                     "| ***",
		"git clone https://ci:unheard@example.org/a@b":                 "git clone https://ci:***@example.org/a@b",
		"https://0123456789abcdef0123@example.org":                     "https://***@example.org",
		"https://0123456789abcdef0123:basic@example.org":               "https://***@example.org",
		"https://hooks.slack.com/services/T0/B0/" + "unheardunheard00": "https://hooks.slack.com/services/***",
		"ssh://git@example.org:22/a https://example.org:8/":            "ssh://git@example.org:22/a https://example.org:8/",
		"sort --key=2,2n":                                              "sort --key=2,2n",
		"true " + socket:                                               "true " + socket,
	} {
		if got := m.Text(text); got != want {
			t.Errorf("%q shows as %q, want %q", text, got, want)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		if got := m.Text(base64.StdEncoding.EncodeToString([]byte(user + testSecret))); !strings.Contains(got, Mark) || len(got) > 15 {
			t.Errorf("in base64 after %q, it shows as %s", user, got)
		}
	}
}

func TestWriterMasksHoweverTheLogIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m := New([]string{"API_TOKEN=" + testSecret})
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

func TestLabelledPasswordsOfAnyShape(t *testing.T) {
	for text, want := range map[string]string{
		"password: swordfish":                   "password: ***",
		"password: swordfish;":                  "password: ***;",
		"password: $ecret-22":                   "password: ***",
		"password: it's(2b)!":                   "password: ***",
		"password: correct horse battery\n":     "password: ***\n",
		"password: hunter22 host: example":      "password: *** host: example",
		`"password": "a \"b\" c", "n": 1`:       `"password": "***", "n": 1`,
		`"password": ");drop", "n": 1`:          `"password": "***", "n": 1`,
		`"password": 123456`:                    `"password": ***`,
		`"token": "cut-sho`:                     `"token": "***`,
		`echo "token: abcd-$(hostname)"`:        `echo "token: ***$(hostname)"`,
		"TOKEN=abcd-$(hostname) PASSWORD=12345": "TOKEN=***$(hostname) PASSWORD=***",
		"ADMIN_PASSWORD=123456":                 "ADMIN_PASSWORD=***",
	} {
		if got := New(nil).Text(text); got != want {
			t.Errorf("%q shows as %q, want %q", text, got, want)
		}
	}
}

func TestTextThatOnlyLooksLabelled(t *testing.T) {
	for _, line := range []string{
		"max_tokens=4096", "--max-tokens 4096", "maxTokens=4096", `"max_tokens": 4096`, "KEY_SIZE=2048", "TOKEN_TTL=3600s", "token_type=bearer",
		"tokenizer=bert-base", "PASS: test-suite", "--- PASS: TestName", `{"key": "name"}`, "cache_key: 5d41402abc", "bypass: cache",
		"token.c:1234:5: error: oops", "tokens.h: tokens.y", "cat: /etc/passwd: Is a directory", "sh: passwd: command not found",
		"unexpected token: newline", "syn::token::Comma", "if token == other:", `"password": null`, "PWD: /none/src",
		"token = uuid.uuid4().hex", `"token": hostname,`, `password = os.environ["PW"]`, "token = args.token", "TOKEN := $(shell date)",
		`print("token: " + host + "\n")`, `printf("Password: ");`, `printf 'password: %s\n' "$PW"`, `echo "token: $HOSTNAME"`, "token: {{ token }}",
		`f"token: {host}"`, `#define TOKEN "@TOKEN@"`, "Bearer authentication failed", `printf 'Authorization: Bearer %s\n'`,
		`"credentials": {"user": "name"}`, "token = strconv.Itoa(os.Getpid())", "token = secrets.token_hex(16)",
		"token = hostname;", "sort key: name", "password_file: secrets.txt",
	} {
		if got := New(nil).Text(line); got != line {
			t.Errorf("%s shows as %s", line, got)
		}
	}
}

func BenchmarkMaskerWriter(b *testing.B) {
	log := strings.Repeat(`gcc -DHAVE_CONFIG_H -DNAME="demo" -I. -O2 -Wall -Werror=format-security -c -o src/main.o src/main.c
src/main.c:12:5: warning: unused variable 'count' [-Wunused-variable]
`, 1000)
	w := New([]string{"API_TOKEN=" + testSecret}).Writer(io.Discard)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if _, err := io.WriteString(w, log); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTokensAreKnownByTheirPrefix(t *testing.T) {
	for _, prefix := range []string{"ghp_", "ghs_", "github_pat_11", "glpat-", "sk_live_", "xoxb-12-", "npm_abc", "pypi-AgE", "AIza", "sk-ant-"} {
		token := prefix + testSecret
		if got := New(nil).Text("using " + token + ", or -" + token); got != "using ***, or -***" {
			t.Errorf("%s shows as %s", prefix, got)
		}
		if got := New([]string{"ANY=" + token}).Text(fmt.Sprintf("%x", token)); got != Mark {
			t.Errorf("%s in a variable shows in hex as %s", prefix, got)
		}
	}
}

func TestConnectionStrings(t *testing.T) {
	for _, name := range []string{"Pwd", "PWD", "pwd", "Password"} {
		if got := New([]string{"CONN=Server=x;" + name + "=hunter22;Port=1"}).Text("x hunter22 Port"); got != "x *** Port" {
			t.Errorf("after %s it shows as %s", name, got)
		}
	}
}

func TestNamesThatOnlySoundSecret(t *testing.T) {
	for _, word := range []string{
		"CACHE_KEY=release-linux", "CACHE_KEY=5d41402abc4b", "MATRIX_KEY=ubuntu-latest", "base-passwd=3.6.1", "passwd=1:4.13+dfsg1-1",
		"libsecret-1-0=0.20.5-3", `"jsonwebtoken": "^9.0.0"`, "PWD=/none/src", "npm_config_cache=npm_package_dependencies", "highs_solver_options",
	} {
		if got := New([]string{word}).Text(word); got != word {
			t.Errorf("%s shows as %s", word, got)
		}
	}
}
