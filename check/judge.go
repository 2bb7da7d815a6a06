package check

import (
	"context"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/internal/accept"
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
	if err == nil {
		j.report.Findings, j.report.UnusedAccepts = accept.Apply(findings, j.Accept, j.differing)
		return nil
	}
	if len(findings) == 0 {
		findings = j.found
	}
	j.report.Findings = j.unfinished(findings)
	j.note("the search for causes is unfinished: " + build.Explained(ctx, err).Cause)
	return nil
}

func (j *job) search(ctx context.Context, builds pair) ([]report.Finding, error) {
	done := j.step("looking into the differences")
	differences, err := j.diff(ctx, builds.trees(), j.report.Artifacts)
	if done(); err != nil {
		return nil, err
	}
	j.differing = differences
	return j.explainer(ctx, builds, differences)
}

// onFound hears of a finding while the search goes on, from any goroutine.
func (j *job) onFound(finding report.Finding) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.found = append(j.found, finding)
	j.announce()
}

// announce shows the observer the findings so far that fail the check. Where leaks are
// accepted, that it fails is not known until there is one.
func (j *job) announce() {
	if j.observer.Failing == nil {
		return
	}
	sofar := j.report
	sofar.Seconds, sofar.Findings = time.Since(j.started).Seconds(), nil
	for _, finding := range j.gated(j.found) {
		if !finding.Accepted {
			sofar.Findings = append(sofar.Findings, finding)
		}
	}
	if len(j.Accept) == 0 || len(sofar.Findings) > 0 {
		j.observer.Failing(report.Mask(&sofar, j.secrets()))
	}
}

// gated marks the accepted ones among findings that may not be all.
func (j *job) gated(findings []report.Finding) []report.Finding {
	reached := reachedBy(findings)
	var known diffing.Result
	for _, file := range j.differing.Files {
		if reached[file.Path] {
			known.Files = append(known.Files, file)
		}
	}
	findings, _ = accept.Apply(findings, j.Accept, &known)
	return findings
}

// unfinished adds a finding for the differing artifacts that have none, or only accepted
// ones: the search might have found more there.
func (j *job) unfinished(findings []report.Finding) []report.Finding {
	findings = j.gated(findings)
	open := slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Accepted })
	failing := reachedBy(open)
	rest := report.Finding{Variation: report.Unknown, Summary: "the search ended before it explained all differences"}
	for _, artifact := range j.report.Artifacts {
		if artifact.Status.Differs() && !failing[artifact.Path] {
			rest.Places = append(rest.Places, report.Place{Artifact: artifact.Path})
		}
	}
	if rest.Places == nil {
		return findings
	}
	return slices.Insert(findings, len(open), rest)
}

func reachedBy(findings []report.Finding) map[string]bool {
	artifacts := map[string]bool{}
	for _, finding := range findings {
		for _, place := range finding.Places {
			artifacts[place.Artifact] = true
		}
	}
	return artifacts
}
