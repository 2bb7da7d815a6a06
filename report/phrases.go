package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// Duration words a time span as reports do: "3.1 s", "2 min 5 s".
func Duration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
}

func secondsWords(seconds float64) string {
	return Duration(time.Duration(seconds * float64(time.Second)))
}

// commandWords joins args as one would type them, up to a length that can be read.
func commandWords(args []string) string {
	const room = 120
	return clip(ShellWords(args), room)
}

// aside puts s in brackets, if there is any.
func aside(s string) string {
	if s == "" {
		return ""
	}
	return " (" + s + ")"
}

// labelled puts a label before s, if there is any.
func labelled(label, s string) string {
	if s == "" {
		return ""
	}
	return label + s
}

// count returns "1 cause" or "2 causes".
func count(n int, noun string) string { return strconv.Itoa(n) + " " + noun + agree(n, "", "s") }

func agree(n int, singular, plural string) string {
	if n == 1 {
		return singular
	}
	return plural
}

func andMore(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(", and %d more", n)
}

// head returns at most the first n items.
func head[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// clip shortens s to about n characters.
func clip(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i] + "..."
		}
	}
	return s
}

// mapped returns f of each item.
func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// sizeWords returns "12.3 kB".
func sizeWords(bytes int64) string { return humanize.SIWithDigits(float64(bytes), 1, "B") }
