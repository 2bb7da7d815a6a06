package build

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// sourcePaths finds the source's absolute path in text. A build that follows that
// path leaves its copy, and both builds would then agree for the wrong reason.
type sourcePaths struct {
	// names holds the ways to spell the source: with links resolved, and as typed.
	names []string
	// tree is a copy of the source, or empty if there is none yet.
	tree string
}

func (r *Builder) sourcePaths(copied string) sourcePaths {
	names := []string{r.origin}
	if typed, err := filepath.Abs(r.Source); err == nil && typed != names[0] {
		names = append(names, typed)
	}
	return sourcePaths{names, copied}
}

// pathEnds are the characters that end a path within a command or a variable.
const pathEnds = " \t\n:=,;'\"`()<>|&"

// replace puts with in the place of each mention of the source. It spares a path
// that only the source has, such as a tool in a folder that git ignores.
func (s sourcePaths) replace(text, with string) string {
	for _, name := range s.names {
		var out strings.Builder
		for {
			before, after, found := strings.Cut(text, name)
			if !found || name == "/" {
				break
			}
			rest := after[:strings.IndexAny(after+" ", pathEnds)]
			out.WriteString(before)
			if startsPath(out.String()) && (rest == "" || rest[0] == '/') && !s.leftBehind(rest) {
				out.WriteString(with)
			} else {
				out.WriteString(name)
			}
			text = after
		}
		text = out.String() + text
	}
	return text
}

// startsPath tells whether a path can begin after text: at the start of a word,
// or after an option such as -I.
func startsPath(text string) bool {
	word := text[strings.LastIndexAny(text, pathEnds)+1:]
	return word == "" || word == "//" || word == "@" || word[0] == '-' && !strings.Contains(word, "/")
}

func (s sourcePaths) leftBehind(path string) bool {
	return s.tree != "" && tree.Exists(filepath.Join(s.names[0], path)) && !tree.Exists(filepath.Join(s.tree, path))
}

// redirect makes variables such as GITHUB_WORKSPACE and PYTHONPATH follow the
// build to dir, as they would in a checkout that lay there.
func (s sourcePaths) redirect(env variations.Env, dir string) variations.Env {
	for i, pair := range env {
		// Scratch space may lie in the source, and a path that leads there is done with.
		if name, value, ok := strings.Cut(pair, "="); ok && name != "HOME" && !strings.Contains(value, dir) {
			env[i] = name + "=" + s.replace(value, dir)
		}
	}
	return env
}

// checkCommand refuses a command that names the source.
func (s sourcePaths) checkCommand(command []string) error {
	for _, word := range command {
		if relative := s.replace(word, "."); relative != word {
			return &report.Error{
				Kind:  report.ErrorSetup,
				Cause: fmt.Sprintf("the command names the source by its absolute path, in %q, so it would not build the copy", word),
				Next:  fmt.Sprintf("Write %q, or let the build's own shell expand '$PWD': the command starts in the copy.", relative),
			}
		}
	}
	return nil
}
