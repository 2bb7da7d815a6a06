package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes the report as JUnit XML. The verdict is one test case, and each
// cause is another, so that a CI system can tell a new leak from an old one.
func JUnit(w io.Writer, r *Report) error {
	suite := junitSuite{Name: "sandrepro", Time: strconv.FormatFloat(r.Seconds, 'f', 3, 64), Cases: []junitCase{verdictCase(r)}}
	causes := slices.Clone(r.Variations)
	for _, finding := range r.Findings {
		if !slices.ContainsFunc(causes, func(v Variation) bool { return v.Name == finding.Variation }) {
			causes = append(causes, Variation{Name: finding.Variation})
		}
	}
	for _, cause := range causes {
		suite.Cases = append(suite.Cases, causeCase(r, cause))
	}
	suite.Tests = len(suite.Cases)
	for i, c := range suite.Cases {
		suite.Cases[i].Class = Printable(cmp.Or(r.Project, "sandrepro"))
		switch {
		case c.Failure != nil:
			suite.Failures++
		case c.Error != nil:
			suite.Errors++
		case c.Skipped != nil:
			suite.Skipped++
		}
	}
	body, err := xml.MarshalIndent(suite, "  ", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+"<testsuites>\n"+string(body)+"\n</testsuites>\n")
	return err
}

func verdictCase(r *Report) junitCase {
	var t textWriter
	t.report(r)
	c := junitCase{Name: "the build is reproducible"}
	outcome := &junitOutcome{Printable(verdictWords(r) + ": " + verdictGrounds(r)), t.out.String()}
	switch r.ExitStatus() {
	case ExitPass:
		c.Output = outcome.Text
	case ExitFail:
		c.Failure = outcome
	default:
		c.Error = outcome
	}
	return c
}

func causeCase(r *Report, v Variation) junitCase {
	c := junitCase{Name: "no leak: " + Printable(v.Name)}
	var t textWriter
	var open []Finding
	// A cause is cleared only once every difference has been explained.
	settled := r.Verdict == Reproducible || r.Verdict == Unreproducible && len(r.Findings) > 0
	for _, finding := range r.Findings {
		settled = settled && finding.Variation != Unknown
		if finding.Variation == v.Name {
			t.findings([]Finding{finding})
			if !finding.Accepted {
				open = append(open, finding)
			}
		}
	}
	switch {
	case len(open) > 0:
		c.Failure = &junitOutcome{Printable(summary(open[0])), t.out.String()}
		if source := open[0].Source; source != nil {
			c.File = Printable(source.Path)
		}
	case t.out.Len() > 0:
		c.Skipped = &junitOutcome{"accepted", t.out.String()}
	case !v.Varied:
		c.Skipped = &junitOutcome{Message: Printable("not varied" + aside(v.Reason))}
	case !settled:
		c.Skipped = &junitOutcome{Message: "could not tell"}
	}
	return c
}
