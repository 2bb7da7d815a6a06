package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

func parseAny(text string) (string, error) { return text, nil }

func parseText(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty: give a value, or leave it out")
	}
	return text, nil
}

func parseGlob(text string) (string, error) {
	if !doublestar.ValidatePattern(text) {
		return "", fmt.Errorf("%q is not a valid glob: close its brackets and braces", text)
	}
	return parseText(text)
}

func parseHostName(text string) (string, error) {
	return text, sandbox.Policy{Name: text}.Validate()
}

func parseVariable(text string) (string, error) {
	if name, _, _ := strings.Cut(text, "="); name == "" || strings.ContainsRune(text, 0) {
		return "", errors.New("write NAME=VALUE or NAME")
	}
	return text, nil
}

func parseVariation(text string) (string, error) {
	return parseChoice("variation", text, variations.Names())
}

// parseChoice returns the choice that text spells, whatever its letter case and its dashes.
func parseChoice(what, text string, choices []string) (string, error) {
	for _, choice := range choices {
		if fold(choice) == fold(text) {
			return choice, nil
		}
	}
	if near, typo := nearest(fold(text), choices); typo {
		return "", fmt.Errorf("unknown %s %q: did you mean %s?", what, text, near)
	}
	return "", fmt.Errorf("unknown %s %q: use one of %s", what, text, strings.Join(choices, ", "))
}

// count parses a whole number that is no less than least.
func count(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
		if err != nil || int(n) < least {
			return 0, fmt.Errorf("give a whole number of at least %d", least)
		}
		return int(n), nil
	}
}

func parseCPUs(text string) (int, error) {
	n, err := count(1)(text)
	if err != nil {
		return 0, err
	}
	return n, sandbox.Policy{NumCPUs: n}.Validate()
}

// parseDuration takes a bare number for seconds, as timeout(1) does.
func parseDuration(text string) (time.Duration, error) {
	for _, unit := range []string{"", "s"} {
		if duration, err := time.ParseDuration(strings.TrimSpace(text) + unit); err == nil && duration >= 0 {
			return duration, nil
		}
	}
	return 0, errors.New("give a length of time, such as 90s, 10m or 1h30m")
}

// parseTime takes a time with no zone for UTC, so that it means the same on any host.
func parseTime(text string) (time.Time, error) {
	// A shorter number without its @ might be a year, or a date such as 20240131.
	const leastEpochDigits = 9
	text = strings.TrimSpace(text)
	digits, marked := strings.CutPrefix(text, "@")
	at := time.Time{}
	if seconds, err := strconv.ParseInt(digits, 10, 40); err == nil && (marked || len(digits) >= leastEpochDigits) {
		at = time.Unix(seconds, 0).UTC()
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if parsed, err := time.Parse(layout, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil {
			at = parsed
		}
	}
	if at.IsZero() {
		return at, errors.New("write a time as 2024-01-31T12:00:00Z, 2024-01-31 or @1706702400")
	}
	return at, sandbox.Policy{TimeStart: at}.Validate()
}
