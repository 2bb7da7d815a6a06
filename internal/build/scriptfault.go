package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/script"
	"github.com/sandrepro/sandrepro/internal/toolchain"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

// complaintLines is how far from the end of a log a complaint is taken for the
// cause. configure scripts miss commands all the time, and carry on.
const complaintLines = 6

// scriptFault recognises a missing command, a script that may not be executed and
// one with CRLF line ends, where a shell or make met them inside the build.
func scriptFault(b *Build) *report.Error {
	for _, line := range slices.Backward(lastLines(b.Log, complaintLines)) {
		program := complainedOf(line)
		if program == "" {
			continue
		}
		path := b.findProgram(program)
		info, err := os.Stat(path)
		switch fault := damaged(program, path); {
		case fault != nil:
			return fault
		case err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0 && strings.HasSuffix(line, "Permission denied"):
			return &report.Error{Cause: program + " is not executable", Next: "Run chmod +x on it, and commit the mode."}
		case err != nil && !strings.HasSuffix(line, "Permission denied") && !strings.ContainsAny(program, "/\r"):
			return &report.Error{Kind: report.ErrorDependencies, Cause: "the command " + program + " was not found", Next: "Install it, or put its folder on PATH."}
		}
	}
	// A shell reads the carriage returns as parts of words, and says what it likes of those.
	for _, process := range b.Trace.Processes {
		args := process.Args[min(1, len(process.Args)):]
		if i := slices.IndexFunc(args, isOperand); i >= 0 && toolchain.Is(process.Program, toolchain.Shell) {
			if fault := damaged(args[i], b.Copy.RealPath(tree.From(process.Dir, args[i]))); fault != nil {
				return fault
			}
		}
	}
	return nil
}

func isOperand(word string) bool { return !strings.HasPrefix(word, "-") }

// complainedOf returns the program that a line from a shell or make says it could not run.
func complainedOf(line string) string {
	parts := strings.Split(line, ": ")
	last := len(parts) - 1
	if last < 2 || strings.Contains(parts[last-1], " ") && parts[last-1] != "cannot execute" {
		return ""
	}
	fromMake := strings.HasPrefix(parts[0], "make") && last == 2
	switch parts[last] {
	case "not found", "command not found", "Permission denied":
		return parts[last-1]
	case "required file not found": // bash says "./x: cannot execute: required file not found".
		return parts[last-2]
	case "No such file or directory":
		if fromMake {
			return parts[last-1]
		}
	}
	return ""
}

// findProgram returns where the file lies that a process of the build meant by a
// name with a slash in it, or "" if there is none.
func (b *Build) findProgram(name string) string {
	if !strings.Contains(name, "/") {
		return ""
	}
	for _, process := range slices.Backward(b.Trace.Processes) {
		if path := b.Copy.RealPath(tree.From(process.Dir, name)); tree.Exists(path) {
			return path
		}
	}
	return b.Copy.RealPath(tree.From(b.Dir, name))
}

// damaged describes the script at a path, which the build knows by a name, if an editor spoilt it.
func damaged(name, path string) *report.Error {
	path, _ = filepath.EvalSymlinks(path)
	fault, advice := script.Damage(tree.Head(filepath.Dir(path), filepath.Base(path), 4096))
	if fault == "" {
		return nil
	}
	return &report.Error{Cause: name + " " + fault, Next: advice}
}
