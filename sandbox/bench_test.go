package sandbox_test

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

// BenchmarkRun sets an empty command, and a thousand of each kind of work, beside the same run bare.
func BenchmarkRun(b *testing.B) {
	const loop = "touch f; for i in $(seq 1000); do %s; done"
	for _, work := range []struct{ name, script string }{
		{"empty", ":"},
		{"programs", fmt.Sprintf(loop, "/bin/true")},
		{"stats", fmt.Sprintf(loop, "test -f f")},
		{"system stats", fmt.Sprintf(loop, "test -f /usr/bin/env")},
	} {
		dir, args := b.TempDir(), []string{"dash", "-c", work.script}
		b.Run(work.name+"/bare", func(b *testing.B) {
			for b.Loop() {
				command := exec.Command(args[0], args[1:]...)
				command.Dir, command.Env = dir, environment()
				if err := command.Run(); err != nil {
					b.Fatal(err)
				}
			}
		})
		run := func(policy sandbox.Policy) func(*testing.B) {
			policy.Writable = []string{dir}
			return func(b *testing.B) {
				for b.Loop() {
					trace, err := sandbox.Run(b.Context(), policy, sandbox.Command{Args: args, Env: environment(), Dir: dir})
					if err != nil || trace.ExitCode != 0 {
						b.Fatal(trace, err)
					}
				}
			}
		}
		b.Run(work.name+"/uname", run(sandbox.Policy{Uname: map[string]string{"release": "6.1.0"}}))
		b.Run(work.name+"/everything", run(everything()))
	}
}
