package audit

import (
	"testing"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestHoldsTimeOf(t *testing.T) {
	start := time.Date(2031, 3, 4, 15, 6, 7, 0, time.UTC)
	for _, test := range []struct {
		program, text string
		want          bool
	}{
		{"/bin/python3", "made Tue Mar  4 15:06:09 UTC 2031", true},
		{"/bin/python3", "2031-03-04T15:06:07Z", true},
		{"/bin/python3", "#define AT 1930403168", true},
		{"/bin/python3", "2031-03-04T15:06:59Z", false},
		{"/bin/python3", "2019-01-01 15:06:08\n2031", false},
		{"/bin/curl", "released 2031-03-04", false},
		{"/bin/date", "released 2031-03-04", true},
		{"/bin/date", "released 2031-01-04", false},
	} {
		run := &sandbox.Trace{Start: start, End: start.Add(3 * time.Second), Processes: []sandbox.Process{{Program: test.program}}}
		if holdsTimeOf(run, test.text) != test.want {
			t.Errorf("%q after %s: want %v", test.text, test.program, test.want)
		}
	}
}
