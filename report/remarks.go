package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A remark is a labelled line that stands beside the findings, in raw text.
type remark struct {
	Label, Text string
	// Warning marks one that weakens the verdict or asks for action.
	Warning bool
}

// listRoom is how many items a remark names before it counts the rest.
const listRoom = 10

// remarks returns all that qualifies the verdict.
func remarks(r *Report) []remark {
	all := slices.Concat(verificationRemarks(r.Verification), artifactRemarks(r), variationRemarks(r.Variations), inputRemarks(r.Inputs))
	for _, entry := range r.UnusedAccepts {
		text := entry.String() + " matched nothing: remove it from sandrepro.toml if the leak is fixed"
		all = append(all, remark{"unused [[accept]]", text, true})
	}
	for _, note := range r.Notes {
		all = append(all, remark{"note", note, false})
	}
	return all
}

// fixRemark points to the fix command where it has something to try.
func fixRemark(r *Report) []remark {
	if !slices.ContainsFunc(r.Findings, func(f Finding) bool { return len(f.Edits) > 0 && !f.Accepted }) {
		return nil
	}
	return []remark{{"next", "sandrepro fix, with the same arguments, writes a patch and proves it", false}}
}

func variationRemarks(variations []Variation) []remark {
	var varied, skipped []string
	var limits []remark
	for _, v := range variations {
		label := "not varied"
		switch {
		case v.Varied:
			varied, label = append(varied, v.Name), "partly varied"
		case v.Unheld:
			label = "neither varied nor held equal"
		case v.Skipped || v.Reason == "":
			skipped = append(skipped, v.Name)
			continue
		}
		if v.Reason != "" || v.Unheld {
			limits = append(limits, remark{label, v.Name + aside(v.Reason), true})
		}
	}
	if len(varied) > 1 && len(varied) == len(variations) {
		varied = []string{fmt.Sprintf("all %d", len(varied))}
	} else if len(varied) > listRoom {
		// The lines that follow name the rest.
		varied = []string{fmt.Sprintf("%d of %d", len(varied), len(variations))}
	}
	return slices.Concat(listRemark("varied", varied, len(varied)), listRemark("skipped", skipped, len(skipped)), limits)
}

// inputRemarks gives the tools one line, and the other inputs another.
func inputRemarks(inputs []Input) []remark {
	var tools, others []string
	for _, in := range inputs {
		if in.Kind == InputTool {
			tools = append(tools, in.Name+aside(strings.TrimSpace(in.Package+" "+in.Version)))
		} else {
			others = append(others, in.Name+aside(string(in.Kind)))
		}
	}
	const toolRoom = 6
	return slices.Concat(listRemark("inputs", others, listRoom), listRemark("input tools", tools, toolRoom))
}

// artifactRemarks names the differing files that no finding names.
func artifactRemarks(r *Report) []remark {
	causes := causesByArtifact(r)
	var unnamed, bookkeeping []string
	for _, artifact := range r.Artifacts {
		switch {
		case artifact.Status == Bookkeeping:
			bookkeeping = append(bookkeeping, artifact.Path)
		case !artifact.Status.Differs() || causes[artifact.Path] != nil || r.Verification != nil:
		case artifact.Status == Different:
			unnamed = append(unnamed, artifact.Path)
		default:
			unnamed = append(unnamed, artifact.Path+aside(statusWords(artifact.Status)))
		}
	}
	const bookkeepingRoom = 3
	return slices.Concat(listRemark("differs", unnamed, listRoom),
		listRemark("bookkeeping that differs, not counted", bookkeeping, bookkeepingRoom))
}

// causesByArtifact gives, for each artifact, the indexes of the findings that reach it.
func causesByArtifact(r *Report) map[string][]int {
	causes := map[string][]int{}
	note := func(artifact string, i int) {
		if known := causes[artifact]; len(known) == 0 || known[len(known)-1] != i {
			causes[artifact] = append(known, i)
		}
	}
	for i, finding := range r.Findings {
		for _, place := range finding.Places {
			note(place.Artifact, i)
			if place.Field == "name" && len(place.Inside) == 0 { // The second build's name is an artifact too.
				note(place.Second, i)
			}
		}
	}
	return causes
}

func verificationRemarks(v *Verification) []remark {
	if v == nil {
		return nil
	}
	var all []remark
	for _, c := range v.Checksums {
		if c.RebuiltAs != "" && c.RebuiltAs != c.File {
			c.File += ", built as " + c.RebuiltAs
		}
		switch {
		case c.Match:
			all = append(all, remark{"matches", c.File, false})
		case c.Rebuilt == nil:
			all = append(all, remark{"not rebuilt", c.File, true})
		default:
			all = append(all, remark{"does not match", fmt.Sprintf("%s (published %s; rebuilt %s)", c.File, c.Published, c.Rebuilt), true})
		}
	}
	for _, taken := range v.Taken {
		all = append(all, remark{"took", taken.Name + " " + taken.Value, false})
	}
	for _, d := range v.Dependencies {
		text := fmt.Sprintf("%s (recorded %s, installed %s)", d.Package, d.Recorded, cmp.Or(d.Installed, "none"))
		all = append(all, remark{"other dependency", text, true})
	}
	status := string(v.Signature.Status)
	if v.Signature.Status == SignatureUnchecked || status == "" {
		status = "none was checked"
	}
	return append(all, remark{"signature", status + aside(v.Signature.Detail), v.Signature.Status == SignatureBad})
}

// String returns the size and enough of the checksum to tell two files apart.
func (d Digest) String() string {
	if d.Size == 0 { // a list of sums gives none
		return fmt.Sprintf("sha256 %.12s", d.SHA256)
	}
	return fmt.Sprintf("%d bytes, sha256 %.12s", d.Size, d.SHA256)
}

// errorRemarks returns what a failed build was denied, and the way forward.
func errorRemarks(e *Error) []remark {
	all := listRemark("broken by", e.Variations, len(e.Variations))
	for _, d := range head(e.Denials, listRoom) {
		all = append(all, remark{"denied", d.String(), true})
	}
	if rest := len(e.Denials) - listRoom; rest > 0 {
		all = append(all, remark{"denied", fmt.Sprintf("%d more, which the JSON report lists", rest), true})
	}
	if e.Next != "" {
		all = append(all, remark{"next", e.Next, false})
	}
	return all
}

// String says what was denied, and how to allow it.
func (d Denial) String() string {
	text := fmt.Sprintf(cmp.Or(map[string]string{
		"write":     "writing to %s",
		"network":   "the network, for %s",
		"socket":    "the outside socket %s",
		"namespace": "%s, for a namespace of the build's own",
		"tracing":   "%s, which the sandbox itself uses",
		"port":      "the port %s, which another program holds",
		"hidden":    "%s, which the private temporary folders hide",
		"ignored":   "%s, which git ignores and the copy left out",
	}[d.Kind], "%s"), d.Target) + aside(d.Program)
	if d.Flag != "" {
		text += "; allow it with " + d.Flag
	}
	return text
}

// logTitle introduces the log of an error.
func logTitle(e *Error) string {
	if e.Build == "first" || e.Build == "second" {
		return "the " + e.Build + " build's log ends"
	}
	return "the log ends" + aside(e.Build)
}

// listRemark names at most room of the items. With none, there is no remark.
func listRemark(label string, items []string, room int) []remark {
	if len(items) == 0 {
		return nil
	}
	return []remark{{Label: label, Text: strings.Join(head(items, room), ", ") + andMore(len(items)-room)}}
}
