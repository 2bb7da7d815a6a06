package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// What several formats say is worded here, so that they say it alike. The
// results are raw text, which each format still has to escape.

// verdictWords is the verdict as people read it.
func verdictWords(r *Report) string {
	switch r.Verdict {
	case Reproducible:
		return "reproducible"
	case Unreproducible:
		return "not reproducible"
	default:
		return "could not tell"
	}
}

// verdictTitle is the verdict as a heading.
func verdictTitle(r *Report) string {
	words := verdictWords(r)
	return strings.ToUpper(words[:1]) + words[1:]
}

// verdictGrounds is the clause that follows the verdict.
func verdictGrounds(r *Report) string {
	if r.Error != nil {
		return r.Error.Cause
	}
	if len(r.Findings) == 0 {
		return artifactGrounds(r)
	}
	return artifactGrounds(r) + ", " + causeGrounds(r)
}

func artifactGrounds(r *Report) string {
	differ, total, noun := tally(r)
	if r.Verdict == Reproducible {
		return count(total, noun) + agree(total, " is", " are") + " identical"
	}
	grounds := fmt.Sprintf("%d of %s %s", differ, count(total, noun), agree(differ, "differs", "differ"))
	if r.Verification != nil {
		grounds += r.Verification.outcomeWords()
	}
	return grounds
}

func causeGrounds(r *Report) string {
	grounds := count(len(r.Findings), "cause")
	accepted := 0
	for _, finding := range r.Findings {
		if finding.Accepted {
			accepted++
		}
	}
	if r.AllAccepted() {
		return grounds + agree(accepted, ", accepted", ", all accepted")
	} else if accepted > 0 {
		return fmt.Sprintf("%s, %d accepted", grounds, accepted)
	}
	return grounds
}

// tally counts the files on which the verdict rests.
func tally(r *Report) (differ, total int, noun string) {
	if v := r.Verification; v != nil && len(v.Checksums) > 0 {
		for _, checksum := range v.Checksums {
			if !checksum.Match {
				differ++
			}
		}
		return differ, len(v.Checksums), "published file"
	}
	for _, artifact := range r.Artifacts {
		if artifact.Status.Differs() {
			differ++
		}
		if artifact.Status != Bookkeeping {
			total++
		}
	}
	return differ, total, "artifact"
}

// effort says what the verdict cost: "2 builds, 3.1 s". It is empty if nothing ran.
func effort(r *Report) string {
	if len(r.Builds) == 0 {
		return ""
	}
	words := count(len(r.Builds), "build")
	if r.Replays > 0 {
		words += ", " + count(r.Replays, "replay")
	}
	if r.Seconds > 0 {
		words += ", " + secondsWords(r.Seconds)
	}
	return words
}

// causeWords names a finding's cause, and says if it is accepted.
func causeWords(f Finding) string {
	if f.Accepted {
		return f.Variation + " (accepted)"
	}
	return f.Variation
}

// summary is a finding's headline, without the name of its cause.
func summary(f Finding) string {
	if f.Summary != "" || len(f.Fields) == 0 {
		return cmp.Or(f.Summary, "the output differs")
	}
	return strings.Join(f.Fields, ", ") + agree(len(f.Fields), " is", " are") + " in the output"
}

// evidenceWords says how a finding's cause is known.
func evidenceWords(e Evidence) string {
	return cmp.Or(map[Evidence]string{
		ByTrace:     "it was read into something that differs in every build",
		ByValue:     "each build's own value is in its output",
		ByStructure: "the file format's own fields say so",
		ByReplay:    "found by running that step again",
		ByRebuild:   "found by building again",
	}[e], string(e))
}

// toolWords names the installed tool in which a leak is born.
func toolWords(t *Tool) string {
	if t == nil {
		return ""
	}
	return "the tool " + t.Program + labelled(", from the package ", t.Package) + labelled(" ", t.Version)
}

// doubt is what follows a line of source that is not proven.
func doubt(s *Source) string {
	if s.Proven {
		return ""
	}
	return " (likely)"
}

// statusWords is an artifact's status as people read it.
func statusWords(s Status) string {
	return cmp.Or(map[Status]string{
		OnlyFirst:  "only in the first build",
		OnlySecond: "only in the second build",
	}[s], string(s))
}

// String returns "Makefile:12", or the path alone where the line is unknown.
func (s Source) String() string {
	if s.Line == 0 {
		return s.Path
	}
	return s.Path + ":" + strconv.Itoa(s.Line)
}

// String returns "out/app.tar.gz > bin/app > .rodata+0x1a4".
func (p Place) String() string {
	where := strings.Join(append([]string{p.Artifact}, p.Inside...), " > ")
	switch {
	case p.Field != "":
		return where + " (" + p.Field + ")"
	case p.Line > 0:
		return where + ":" + strconv.Itoa(p.Line)
	case p.Offset != nil:
		return fmt.Sprintf("%s+%#x", where, *p.Offset)
	}
	return where
}

// String returns "time from Makefile in app.tar > doc (mtime)".
func (a Accept) String() string {
	return cmp.Or(a.Variation, "any cause") + labelled(" from ", a.Source) + " in " + cmp.Or(a.Artifact, "any artifact") +
		labelled(" > ", a.Member) + aside(a.Field)
}

// reach names a finding's first place, and counts the others.
func reach(f Finding) string {
	if len(f.Places) == 0 {
		return ""
	}
	return f.Places[0].String() + andMore(placeCount(f)-1)
}

func placeCount(f Finding) int { return max(f.PlaceCount, len(f.Places)) }

// lineage returns "uname -a <- make <- ./build.sh".
func lineage(f Finding) string {
	if len(f.Process) == 0 {
		return ""
	}
	return commandWords(f.Process) + labelled(" <- ", ancestry(f))
}

// ancestry returns "make <- ./build.sh". An ancestor with a long command line is
// known by its program alone.
func ancestry(f Finding) string {
	const room = 24
	chain := mapped(f.Ancestors, func(args []string) string {
		if words := commandWords(args); len(words) <= room {
			return words
		}
		return clip(path.Base(args[0]), room)
	})
	return strings.Join(slices.Compact(chain), " <- ")
}

// sourceText is a line of source without its indentation, and not too long to read.
func sourceText(s *Source) string {
	const room = 200
	return clip(strings.ReplaceAll(strings.TrimSpace(s.Text), "\t", " "), room)
}

// logExcerpt is a line of a log, printable and not too long to read.
func logExcerpt(line string) string {
	const room = 1000
	return clip(LogLine(line), room)
}

// shownDifferences returns as much of a deep diff as people read, and counts the rest.
func shownDifferences(v *Verification) (shown []Difference, rest int) {
	const room = 20
	shown = head(v.Differences, room)
	return shown, max(v.DifferenceCount, len(v.Differences)) - len(shown)
}
