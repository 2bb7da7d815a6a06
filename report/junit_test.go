package report

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
)

func TestJUnitHasACaseForTheVerdictAndEachCause(t *testing.T) {
	unexplained := stored(t, "leaky")
	unexplained.Findings[0].Variation = Unknown
	for want, r := range map[string]*Report{
		"4 tests, 0 failures, 0 errors, 0 skipped: ....":    stored(t, "clean"),
		"6 tests, 2 failures, 0 errors, 3 skipped: FFs.ss":  stored(t, "leaky"),
		"7 tests, 2 failures, 0 errors, 5 skipped: FsssssF": unexplained,
		"2 tests, 0 failures, 1 errors, 1 skipped: Es":      stored(t, "failed"),
		"1 tests, 1 failures, 0 errors, 0 skipped: F":       stored(t, "mismatch"),
	} {
		var file struct {
			Suite junitSuite `xml:"testsuite"`
		}
		if err := xml.Unmarshal([]byte(render(t, "junit", r)), &file); err != nil {
			t.Fatal(err)
		}
		s := file.Suite
		got := fmt.Sprintf("%d tests, %d failures, %d errors, %d skipped: %s",
			s.Tests, s.Failures, s.Errors, s.Skipped, strings.Join(mapped(s.Cases, outcomeLetter), ""))
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	wantAll(t, render(t, "junit", stored(t, "leaky")), `name="no leak: kernel" file="Makefile.in"`, "--&gt; Makefile.in:12")
}

func outcomeLetter(c junitCase) string {
	switch {
	case c.Failure != nil:
		return "F"
	case c.Error != nil:
		return "E"
	case c.Skipped != nil:
		return "s"
	}
	return "."
}
