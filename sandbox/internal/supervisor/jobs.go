package supervisor

import (
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/jobs"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// jobRules bring the queue the calls at which a process may have to wait for its turn.
func (s *supervisor) jobRules() []intercept.Rule {
	if s.Policy.Jobs.Order == spec.AnyOrder {
		return nil
	}
	rules := []intercept.Rule{{Call: "exit_group", Handle: func(c *intercept.Call) {
		p := stateOf(c.Process)
		s.jobs.Exit(c, p.job, p.name)
	}}}
	for call, descriptor := range map[string]uint{"write": 0, "writev": 0, "sendfile": 0, "copy_file_range": 2, "splice": 2} {
		rules = append(rules, intercept.Rule{
			Call: call, When: [][]intercept.Cond{{intercept.Is(descriptor, 1)}}, Blocks: jobs.OutputIsFull,
			Handle: func(c *intercept.Call) { s.jobs.Print(c, stateOf(c.Process).job, s.isOwnOutput) },
		})
	}
	for _, call := range abi.PathCalls() {
		if ref := call.Paths[0]; call.Effect == abi.Opens && ref.Flags != abi.None {
			rules = append(rules, intercept.Rule{
				Call: call.Name, When: [][]intercept.Cond{{intercept.Masked(uint(ref.Flags), unix.O_DIRECTORY|unix.O_PATH|unix.O_EXCL, 0)}},
				Handle: func(c *intercept.Call) { s.openInTurn(c, ref) },
			})
		}
	}
	return rules
}

func (s *supervisor) openInTurn(c *intercept.Call, ref abi.PathRef) {
	flags := abi.OpenFlags(c, ref)
	if given, _ := c.Path(ref.Path); s.jobs.Minds(given, flags) {
		if path := s.view.Host(s.view.Seen(s.lexicalPath(c, ref))); s.view.IsTraced(path) {
			s.jobs.Open(c, stateOf(c.Process).job, path, flags)
		}
	}
}

// isOwnOutput tells whether a process's standard output, which /proc calls name, is a file or
// a pipe of the command's own. The order of lines in the caller's log reaches no artifact.
func (s *supervisor) isOwnOutput(pid int, name string) bool {
	var stat unix.Stat_t
	return s.isRecorded(name) && strict.Stat(abi.DescriptorLink(pid, 1), &stat) == nil && !s.isStdio(abi.FileID{Device: stat.Dev, Inode: stat.Ino})
}
