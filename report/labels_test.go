package report

import (
	"fmt"
	"strings"
	"testing"
)

// labelSamples holds ways to write a secret, which %s stands for.
func labelSamples() []string {
	return []string{
		"password: %s", "  db_pass: %s # staging", "Password:%s", "password: '%s'", "- clientSecret: %s", "logging in with token: %s",
		`{"token": "%s", "n": 1}`, `{"apiKey":"%s"}`, `{'secret_key': '%s'}`, `"auth": "%s"`, `msg="{\"access_token\": \"%s\"}"`,
		`password = "%s"`, "aws_secret_access_key = %s", "spring.datasource.password= %s", `'password' => '%s',`, `token := "%s"`,
		"API_TOKEN ?= %s", `env["NPM_TOKEN"] = "%s"`, "<password>%s</password>", `#define API_TOKEN "%s"`, "{user: me, password: %s}",
		"machine example.org login me password %s", "Authorization: Bearer %s", `"Authorization": "Basic %s"`, "sent Bearer %s",
		"API Key: %s", "PASSWORD_PROD: %s", "db.password2: %s", "secret_key_base: %s", "SENTRY_DSN: %s", `"token": ["%s"]`,
		`char api_token[] = "%s";`, `let token: &str = "%s";`, `<property name="db.password" value="%s"/>`,
		`echo "password: %s" > out`, `printf 'token: %s\n'`, "can't use password: '%s'", "invalid token: %s", "password: %s\x00next",
	}
}

func TestLabelledSecrets(t *testing.T) {
	for _, form := range labelSamples() {
		for _, secret := range []string{"hunter22", testSecret, "83920174", "+a/9.b-c_d=="} {
			if got, want := NewMasker(nil).Text(fmt.Sprintf(form, secret)), fmt.Sprintf(form, masked); got != want {
				t.Errorf("%s shows as %q, want %q", secret, got, want)
			}
		}
	}
}

// maskedPlace returns the place of the values in two texts, with excerpts that begin at from.
func maskedPlace(form string, values [2]string, from int, madeUp bool) Place {
	first, second := fmt.Sprintf(form, values[0]), fmt.Sprintf(form, values[1])
	start := strings.Index(form, "%s")
	place := Place{
		First: first[from:], Second: second[from:], FirstValue: values[0], SecondValue: values[1], MadeUp: madeUp,
		Secrets: append(SecretsAround([]byte(first), start, first[from:]), SecretsAround([]byte(second), start, second[from:])...),
	}
	return Mask(&Report{Findings: []Finding{{Places: []Place{place}}}}, nil).Findings[0].Places[0]
}

func TestExcerptThatLacksTheLabel(t *testing.T) {
	for _, form := range labelSamples() {
		text := fmt.Sprintf(form, testSecret)
		for from := range len(text) {
			got := maskedPlace(text+" on %s", [2]string{"alder", "basalt"}, from, false)
			if all := fmt.Sprint(got); strings.Contains(all, testSecret[len(testSecret)-minSecret:]) || !strings.HasSuffix(got.First, " alder") {
				t.Fatalf("%q from %d shows as %s", text, from, all)
			}
		}
	}
}

func TestMaskKeepsMadeUpValues(t *testing.T) {
	for form, want := range map[string]string{
		`"token": "%s"`: `"token": "alder"`, "BUILD_KEY=%s": "BUILD_KEY=alder", "password: hunter22-%s-more": "password: ***alder***",
	} {
		got := maskedPlace(form, [2]string{"alder", "basalt-on-a-long-name"}, 0, true)
		if got.First != want || got.FirstValue != "alder" || got.SecondValue != "basalt-on-a-long-name" {
			t.Errorf("%s shows as %+v", form, got)
		}
	}
}

func TestSecretThatDiffersIsMaskedInItsValues(t *testing.T) {
	got := maskedPlace(`"token": "v1.%s"`, [2]string{"a8f3k2", testSecret}, 0, false)
	if got.First != `"token": "***"` || got.Second != got.First || got.FirstValue != masked || got.SecondValue != masked {
		t.Errorf("got %+v", got)
	}
}

func FuzzLabelledSecretIsMasked(f *testing.F) {
	f.Add(strings.Join(labelSamples(), " "))
	f.Fuzz(func(t *testing.T, before string) {
		SecretsAround([]byte(before), len(before)/2, before[len(before)/3:])
		if got := NewMasker(nil).Text(before + "\n\"token\": \"" + testSecret); strings.HasSuffix(got, testSecret) {
			t.Errorf("got %q", got)
		}
	})
}
