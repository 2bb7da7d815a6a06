package check

import (
	"context"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/accept"
	"github.com/sandrepro/sandrepro/internal/blame"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/guard"
	"github.com/sandrepro/sandrepro/report"
)

// judge compares a pair, gives the verdict, and explains what differs. Once an artifact
// is seen to differ, nothing that goes wrong takes that verdict back.
func (j *job) judge(ctx context.Context, builds pair) error {
	err := j.compare(ctx, builds)
	j.report.Findings, j.report.UnusedAccepts, j.differing, j.found = nil, nil, new(diffing.Result), nil
	if !slices.ContainsFunc(j.report.Artifacts, func(a report.Artifact) bool { return a.Status.Differs() }) {
		j.report.Verdict, j.report.UnusedAccepts = report.Reproducible, j.Accept
		return err
	}
	j.report.Verdict = report.Unreproducible
	var findings []report.Finding
	if err == nil {
		j.announce()
		err = guard.Call(func() (err error) { findings, err = j.search(ctx, builds); return err })
	}
	j.report.Findings, j.report.UnusedAccepts = accept.Apply(j.afterFound(findings), j.Accept, j.differing)
	if err != nil {
		j.report.Findings, j.report.UnusedAccepts = j.unfinished(j.report.Findings), nil
		j.note(accept.Unfinished + ": " + build.Explained(ctx, err).Cause)
	}
	return nil
}

func (j *job) search(ctx context.Context, builds pair) ([]report.Finding, error) {
	done := j.step("looking into the differences")
	differences, err := j.diff(ctx, builds.trees(), j.report.Artifacts)
	if done(); err != nil {
		return nil, err
	}
	j.differing = differences
	return j.stages.explain(ctx, builds, differences)
}

// onFound hears of findings that are certain while the search goes on, from any goroutine.
func (j *job) onFound(findings ...report.Finding) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.found = append(j.found, findings...)
	j.announce()
}

// afterFound lets what the observer has seen keep its place, though it may have reached more places since.
func (j *job) afterFound(findings []report.Finding) []report.Finding {
	all := slices.Clone(j.found)
	for _, f := range findings {
		if at := slices.IndexFunc(j.found, func(seen report.Finding) bool { return blame.Key(seen) == blame.Key(f) }); at >= 0 {
			all[at] = f
		} else {
			all = append(all, f)
		}
	}
	return all
}

// announce shows the observer the findings so far that fail the check. Where leaks are
// accepted, that it fails is not known until there is one.
func (j *job) announce() {
	if j.observer.Failing == nil {
		return
	}
	sofar := j.report
	sofar.Seconds = time.Since(j.started).Seconds()
	sofar.Findings, _ = accept.Apply(j.found, j.Accept, j.differing)
	sofar.Findings = slices.DeleteFunc(sofar.Findings, func(f report.Finding) bool {
		return f.Accepted || len(f.Places) > 0 && f.Places[0].Field == accept.NotExamined
	})
	if len(j.Accept) == 0 || len(sofar.Findings) > 0 {
		sofar.Notes = append(slices.Clip(sofar.Notes), accept.Unfinished)
		j.observer.Failing(report.Mask(&sofar, j.secrets()))
	}
}

// unfinished adds a finding for the differing artifacts that have none, or only accepted
// ones: the search might have found more there.
func (j *job) unfinished(findings []report.Finding) []report.Finding {
	open, failing := 0, map[string]bool{}
	for ; open < len(findings) && !findings[open].Accepted; open++ {
		for _, place := range findings[open].Places {
			failing[place.Artifact] = true
		}
	}
	rest := report.Finding{Variation: report.Unknown, Summary: "the search ended before it explained all differences"}
	for _, artifact := range j.report.Artifacts {
		if artifact.Status.Differs() && !failing[artifact.Path] {
			rest.Places = append(rest.Places, report.Place{Artifact: artifact.Path})
		}
	}
	if rest.Places == nil {
		return findings
	}
	return slices.Insert(findings, open, rest)
}
