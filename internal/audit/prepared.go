package audit

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// Prepared is the run of the prepare command.
type Prepared struct {
	*workspace.Copy
	// Saw holds the kernel and the host name that it saw. Those in Given are the user's own, which
	// may well stand in the source, and so are no sign of anything.
	Saw   sandbox.Policy
	Given variations.Given
	// Varied lists the variations of the check.
	Varied []string
}

// auditPrepared looks for the machine and the time of the prepare command in the artifacts, and
// in the files that the builds inherited from it. Any other such file may be a download.
func (p Pass) auditPrepared(old []workspace.OldFile, made products) error {
	const searchedForTime = 64 << 10
	var inherited []string
	signs, varied := p.Prepared.machineSigns(), p.Prepared.Varied
	for _, file := range old {
		if !file.Prepared || !file.Used && (!file.Kept || !file.Shipped && !made.needed[file.Seen]) {
			continue
		}
		// Installers keep records of their own among the dependencies.
		if inherited = append(inherited, cmp.Or(file.Folder, file.Name)); file.Folder != "" {
			continue
		}
		sign := p.findSign(file.Original, signs)
		if sign == "" && slices.Contains(varied, variations.Time) && holdsTimeOf(p.Prepared.Trace(), head(file.Original, searchedForTime)) {
			sign = "the time"
		}
		if sign != "" {
			return preparedLeak(sign, file.Name, "Make that file in the build command or, if it is a real input, name it with --include.")
		}
	}
	// Many a prepared file holds its folder and passes none of it on, so only the artifacts can tell.
	if slices.Contains(varied, variations.BuildPath) {
		signs[p.Prepared.Seen.Tree] = "its own folder"
	}
	if slices.Contains(varied, variations.Home) {
		signs[p.Prepared.Seen.Home] = "its home"
	}
	for _, name := range p.Identical {
		if sign := p.findSign(p.First.Path(name), signs); sign != "" {
			return preparedLeak(sign, name, "Only fetch in --prepare, and generate or configure in the build command.")
		}
	}
	p.notCovered("a leak in what --prepare made, which both builds inherited", slices.Compact(inherited))
	return nil
}

func preparedLeak(sign, name, next string) error {
	return &report.Error{Cause: fmt.Sprintf("--prepare put %s in %s, and both builds inherited that, so they cannot differ in it", sign, name), Next: next}
}

// machineSigns maps the made-up values that the command saw to their names.
func (p *Prepared) machineSigns() map[string]string {
	signs := map[string]string{p.Saw.Name: "the host name"}
	delete(signs, p.Given.Name)
	for field, name := range map[string]string{"release": "the kernel's release", "version": "the kernel's version", "domainname": "the domain name"} {
		if value := p.Saw.Uname[field]; value != p.Given.Uname[field] {
			signs[value] = name
		}
	}
	return signs
}

// findSign names one of the signs that a file holds, if it holds any. One that stood all
// along in the source, as in sandrepro's own, is taken out of them instead.
func (p Pass) findSign(file string, signs map[string]string) string {
	for len(signs) > 0 {
		sign := tree.Mention(file, slices.Sorted(maps.Keys(signs)))
		if sign == "" || !p.First.SourceHolds(sign) && !p.Prepared.SourceHolds(sign) {
			return signs[sign]
		}
		delete(signs, sign)
	}
	return ""
}

// holdsTimeOf tells whether text has a moment of a run in it: its seconds since 1970,
// or its time of day on a line with its year. A download may bear today's date, so a
// date alone counts only if the run called date(1).
func holdsTimeOf(run *sandbox.Trace, text string) bool {
	calledDate := slices.ContainsFunc(run.Processes, func(p sandbox.Process) bool { return filepath.Base(p.Program) == "date" })
	moments := map[string]bool{}
	for second := run.Start.Unix(); second <= run.End.Unix(); second++ {
		moments[strconv.FormatInt(second, 10)] = true
		for _, at := range []time.Time{time.Unix(second, 0), time.Unix(second, 0).UTC()} {
			moments[at.Format(time.TimeOnly)], moments[at.Format("03:04:05")] = true, true
			moments[at.Format(time.DateOnly)], moments[at.Format("20060102")] = calledDate, calledDate
		}
	}
	moment := regexp.MustCompile(`\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d|\d+`)
	for line := range strings.Lines(text) {
		for _, word := range moment.FindAllString(line, -1) {
			if moments[word] && (!strings.Contains(word, ":") || strings.Contains(line, run.Start.Format("2006"))) {
				return true
			}
		}
	}
	return false
}
