package redact

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pattern compiles an expression when it is first used, which keeps start-up free of it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const keyKinds = `(?:api|access|private|secret|sign|signing|deploy|license|ssh|gpg|encryption|master|account|auth)[_. -]?key`

var (
	// secretName matches the names of variables and options that hold secrets. The
	// short words count only when they stand alone: GIT_AUTHOR_NAME holds none.
	secretName = pattern(`(?i)token(?:[^i]|i[^sz]|$)|secret|passw|passphrase|credential|authorization|webhook|` + keyKinds +
		`|(?:store|key|ssh)pass|^-pass(?:in|out)$|[_.-]pw$|(?:^|[_.-])(?:pwd$|(?:pass|auth|oauth|pat|jwt|dsn|creds?|cookie|psk|bearer)(?:[_.-]|$))`)
	// keyName matches a key of no stated kind, which may as well be a cache's or a table's.
	keyName = pattern(`(?i)(?:^|[_.-])keys?(?:[_.-]|$)`)
	// plainKey matches NAME=value for a key that is said to be harmless, or is two or three words.
	plainKey = pattern(`(?i:(?:cache|sort|public|config)[_.-]key)[^=]*=|^-*key=.{0,15}$|=[a-z]{1,10}(?:[_./-](?:[a-z]{1,10}|amd64|arm64|x86_64|x64|v\d)){1,2}$`)
	// secretLabel matches the names that count in text. Prose, code and compilers' messages
	// have the shape of labels too, so these are fewer: "key", "PASS" and "token.c" are none.
	secretLabel = pattern(`(?:(?i:passw(?:or)?d|passphrase|secret|token|credentials?|authorization|cookie|key[_-]?data|(?:store|key)pass|` + keyKinds +
		`|[_.-](?:pass|pwd|auth|psk|jwt|dsn))|^(?:pass|pwd|auth|psk|jwt|dsn)|[a-z](?:Pass|Pwd))(?i:[_.-](?:value|hash|prod\w*|staging|dev|old|new|base))?\d*$`)
	// setting matches NAME=value where that is a switch, a path's option, a measure of
	// secrets, their kind, a working folder, or a package at a version.
	setting = pattern(`=(?i:true|false|none|null|auto)$|^--(?:(?:no|enable|disable|without|list)-|[^=]*-(?:file|dir|path|table|positions)=)|^PWD=/|` +
		`(?:(?:^|[_.-])(?i:max|min|num|count|limit|size|len|length|bits|ttl|timeout|lifetime|expiry|expires|budget|tokens|keys)(?:[_.A-Z-][^=]*)?|` +
		`[a-z](?:Count|Limit|Size|Length|Tokens))=\d{1,9}[a-z]{0,2}$|[_.-](?i:type|format|algorithm|method)=[\w.-]{1,20}$|` +
		`^[a-z][a-z\d+-]*=[~^v]?(?:\d+:)?\d{1,3}\.\d{1,3}(?:[.+~-][a-z\d.+~-]*)?$`)
)

// mayBeSecret spares the patterns nearly every name of a log.
func mayBeSecret(name string) bool {
	stems := [...]string{"token", "secret", "pass", "pw", "key", "auth", "cred", "pat", "jwt", "dsn", "cookie", "psk", "bearer", "webhook"}
	name = strings.ToLower(name)
	return slices.ContainsFunc(stems[:], func(stem string) bool { return strings.Contains(name, stem) })
}

// named returns the value of a variable or an option, if it is a secret.
func named(name, value string) []string {
	value = strings.Trim(value, " \t\r\n'\"")
	if value == "" || strings.ContainsAny(name, " \t\n/") || !mayBeSecret(name) {
		return nil
	}
	secret := secretName().MatchString(name) || keyName().MatchString(name) && !plainKey().MatchString(name+"="+value)
	if !secret || isSetting(name, value) {
		return nil
	}
	return []string{value}
}

// isSetting tells whether a value is only about a secret, or says where one lies.
func isSetting(name, value string) bool {
	if setting().MatchString(name + "=" + value) {
		return true
	}
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}
