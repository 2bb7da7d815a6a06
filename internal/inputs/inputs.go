// Package inputs names what a build's output was seen to depend on, outside its source,
// and a rebuilder is expected to match: tools, the architecture, the distribution, git's
// history, the caller's variables and the lack of a network.
package inputs

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
)

// Traced is a finished build that was traced with its reads.
type Traced struct {
	// Flow leads to the artifacts.
	provenance.Flow
	// Caller is the environment that it inherited, and Root its [sandbox.Policy.Root].
	Caller []string
	Root   string
	// InSource tells whether a source file that it used holds a text.
	InSource func(text string) bool
}

// Find lists a build's inputs, each once, by kind. No variable's value is among them.
func Find(ctx context.Context, b Traced) []report.Input {
	var found []report.Input
	for id := range b.Nodes {
		if b.Steered[id] {
			found = append(found, askedBy(&b.Nodes[id])...)
		}
	}
	found = append(found, b.embedded(ctx)...)
	for _, denial := range b.Trace.Denials {
		if denial.Kind == sandbox.DeniedNetwork {
			found = append(found, report.Input{Kind: report.InputNetwork, Name: denial.Program + " was refused " + denial.Target})
		}
	}
	slices.SortFunc(found, func(a, b report.Input) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return append(slices.Compact(found), b.tools()...)
}

var (
	machineName = report.Input{Kind: report.InputArchitecture, Name: "uname -m"}
	releaseFile = report.Input{Kind: report.InputDistribution, Name: "/etc/os-release"}
)

// askedBy lists the inputs that a process is there to tell, or was seen to read.
func askedBy(p *provenance.Node) (found []report.Input) {
	if p.Facts&sandbox.SawDistribution != 0 {
		found = append(found, releaseFile)
	}
	switch args := p.Arguments(); path.Base(p.Program) {
	case "arch":
		return append(found, machineName)
	case "uname":
		if slices.ContainsFunc(args, asksForMachine) {
			return append(found, machineName)
		}
	case "git":
		if question := historyQuestion(args); question != "" {
			return append(found, report.Input{Kind: report.InputHistory, Name: question})
		}
	}
	return found
}

// asksForMachine takes an option of uname.
func asksForMachine(option string) bool {
	if long, ok := strings.CutPrefix(option, "--"); ok {
		return slices.Contains([]string{"all", "machine", "processor", "hardware-platform"}, long)
	}
	return strings.ContainsAny(option, "ampi")
}

// historyQuestion names a git command that a shallow clone would answer otherwise, and is empty for any other.
func historyQuestion(args []string) string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if len(args) > 1 && slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree"}, args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	switch line := strings.Join(args, " ") + " "; args[0] {
	case "log", "rev-list":
		// The last commit is in every clone, but the last one to touch a path is not.
		isLast := func(option string) bool { return strings.Contains(line, " "+option+" ") }
		if slices.ContainsFunc([]string{"-1", "-n1", "-n 1", "--max-count=1"}, isLast) && !strings.Contains(line, " -- ") && !isLast("--tags") {
			return ""
		}
	case "describe", "tag", "shortlog", "name-rev", "blame":
	default:
		return ""
	}
	// An option's value or an operand may come from a variable.
	options := slices.DeleteFunc([]string{"--tags", "--count"}, func(option string) bool { return !slices.Contains(args, option) })
	return strings.Join(append([]string{"git", args[0]}, options...), " ")
}

// tools lists the installed compilers and generators that wrote into an artifact, compilers first.
func (b Traced) tools() (tools []report.Input) {
	own := map[string]bool{}
	for _, file := range b.Trace.Files {
		own[file] = true
	}
	paths := map[string]string{}
	for id, p := range b.Trace.Processes {
		// A compiler's passes are known by the compiler's name, but the assembler and the linker come apart from it.
		for b.Wrote[id] && p.Parent >= 0 && toolchain.Is(p.Program, toolchain.Stage) && path.Base(path.Dir(p.Program)) != "bin" {
			p = b.Trace.Processes[p.Parent]
		}
		if installed := !own[p.Program] || toolchain.Is(p.Program, toolchain.Compiler); b.Wrote[id] && installed && !toolchain.Is(p.Program, toolchain.Shell|toolchain.Incremental|toolchain.Utility) {
			name := toolchain.Name(p.Program)
			paths[name] = cmp.Or(paths[name], p.Program)
		}
	}
	var programs []string
	for name, program := range paths {
		tools, programs = append(tools, report.Input{Kind: report.InputTool, Name: name}), append(programs, program)
	}
	for i, owner := range toolchain.Owners(b.Root, programs) {
		tools[i].Package, tools[i].Version = owner.Name, owner.Version
	}
	rank := func(tool report.Input) int {
		return slices.Index([]bool{toolchain.Is(tool.Name, toolchain.Compiler), toolchain.Is(tool.Name, toolchain.Stage|toolchain.Interpreter), true}, true)
	}
	slices.SortFunc(tools, func(a, b report.Input) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Name, b.Name)) })
	return tools
}
