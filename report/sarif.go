package report

import (
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
)

// object is a JSON object. SARIF nests too many of them to name each.
type object = map[string]any

// SARIF writes the report as SARIF 2.1.0, with one result for each finding, so
// that a code host marks the culprit's line. An accepted finding is a notification
// and no result, since GitHub opens an alert for a result though it is suppressed.
func SARIF(w io.Writer, r *Report) error {
	findings := r.Findings
	if len(findings) == 0 && r.Verdict == Unreproducible {
		// A log with no results would pass for a clean one.
		findings = []Finding{unexplained(r)}
	}
	var causes []string
	rules, results := []object{}, []object{}
	for _, finding := range findings {
		if finding.Accepted {
			continue
		}
		if !slices.Contains(causes, finding.Variation) {
			causes = append(causes, finding.Variation)
			rules = append(rules, sarifRule(finding.Variation))
		}
		results = append(results, sarifResult(finding, r.SourcePrefix))
	}
	driver := object{"name": "sandrepro", "informationUri": "https://github.com/sandrepro/sandrepro", "rules": rules}
	if r.Version != "" {
		driver["version"] = Printable(r.Version)
	}
	return encodeJSON(w, object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs":    []object{{"tool": object{"driver": driver}, "invocations": []object{sarifInvocation(r)}, "results": results}},
	})
}

// unexplained is the finding that stands for a difference with no known cause.
func unexplained(r *Report) Finding {
	finding := Finding{Variation: Unknown, Summary: verdictGrounds(r)}
	if v := r.Verification; v != nil {
		for _, difference := range v.Differences {
			finding.Places = append(finding.Places, difference.Place)
		}
		for _, checksum := range v.Checksums {
			if !checksum.Match && len(v.Differences) == 0 {
				finding.Places = append(finding.Places, Place{Artifact: checksum.File})
			}
		}
	}
	for _, artifact := range r.Artifacts {
		if artifact.Status.Differs() && r.Verification == nil {
			finding.Places = append(finding.Places, Place{Artifact: artifact.Path})
		}
	}
	return finding
}

func sarifRule(cause string) object {
	title := "The build's output depends on " + cause
	if cause == Random || cause == Unknown {
		title = "The build's output differs from run to run (" + cause + ")"
	}
	return object{
		"id":               Printable(cause),
		"shortDescription": sarifMessage(title),
		"fullDescription":  sarifMessage(title + ", so two builds of one source do not give the same bytes."),
		"help":             sarifMessage(`Each result says how to fix its leak. "sandrepro variations" lists what is varied.`),
	}
}

func sarifResult(f Finding, prefix string) object {
	lines := []string{f.Variation + ": " + summary(f) + "."}
	if f.Source != nil && !f.Source.Proven {
		lines = append(lines, "This line is likely, but not proven.")
	}
	for _, r := range rows(f) {
		if r.Text != "" {
			lines = append(lines, r.Label+": "+r.Text)
		}
	}
	result := object{"ruleId": Printable(f.Variation), "level": "error", "message": sarifMessage(lines...)}
	if len(f.Edits) > 0 {
		result["fixes"] = []object{{"description": sarifMessage(f.Hint), "artifactChanges": sarifChanges(prefix, f.Edits)}}
	}
	// GitHub refuses a result with no location, so the artifact stands in for a source.
	if f.Source != nil {
		result["locations"] = sarifLocations(prefix, *f.Source)
	} else if len(f.Places) > 0 {
		result["locations"] = sarifLocations(prefix, Source{Path: f.Places[0].Artifact})
	}
	if f.Generated != nil {
		result["relatedLocations"] = sarifLocations(prefix, *f.Generated)
	}
	return result
}

// sarifChanges has one change for each file, whose regions all count in the unedited text.
func sarifChanges(prefix string, edits []Edit) (changes []object) {
	byPath := map[string][]object{}
	for _, edit := range edits {
		region := object{"startLine": edit.Line, "startColumn": 1, "endLine": edit.Line + edit.Removed, "endColumn": 1}
		byPath[edit.Path] = append(byPath[edit.Path], object{"deletedRegion": region, "insertedContent": object{"text": edit.Text}})
	}
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		changes = append(changes, object{"artifactLocation": sarifFile(prefix, name), "replacements": byPath[name]})
	}
	return changes
}

func sarifFile(prefix, name string) object {
	uri := url.URL{Path: path.Join(prefix, name)}
	return object{"uri": uri.String(), "uriBaseId": "%SRCROOT%"}
}

func sarifLocations(prefix string, s Source) []object {
	location := object{"artifactLocation": sarifFile(prefix, s.Path)}
	if s.Line > 0 {
		location["region"] = object{"startLine": s.Line}
	}
	return []object{{"physicalLocation": location}}
}

func sarifInvocation(r *Report) object {
	notifications := []object{}
	notify := func(level, text string) {
		notifications = append(notifications, object{"level": level, "message": sarifMessage(text)})
	}
	all := remarks(r)
	if r.Error != nil {
		notify("error", r.Error.Cause)
		all = append(errorRemarks(r.Error), all...)
	}
	for _, f := range r.Findings {
		if f.Accepted {
			notify("note", causeWords(f)+": "+summary(f)+labelled(", in ", reach(f))+aside(f.Reason))
		}
	}
	for _, remark := range all {
		level := "note"
		if remark.Warning {
			level = "warning"
		}
		notify(level, remark.Label+": "+remark.Text)
	}
	return object{
		"executionSuccessful":        r.ExitStatus() != ExitCouldNotTell,
		"exitCode":                   r.ExitStatus(),
		"toolExecutionNotifications": notifications,
	}
}

// sarifMessage makes a plain text message of raw lines. Even there, SARIF reads
// [text](target) as a link and {0} as a placeholder.
func sarifMessage(lines ...string) object {
	escaper := strings.NewReplacer(`\[`, `\\\[`, `\]`, `\\\]`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	var escaped []string
	for _, line := range lines {
		escaped = append(escaped, escaper.Replace(Printable(line)))
	}
	return object{"text": strings.Join(escaped, "\n")}
}
