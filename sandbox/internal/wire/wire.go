// Package wire holds the messages between a caller and its supervisor.
package wire

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox/internal/confine"
	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// SupervisorName is the argv[0] by which a program knows that it is a supervisor.
const SupervisorName = "sandrepro-supervisor"

// Request is the first message to a supervisor. Signal numbers follow it, and the
// end of the stream, which a caller's death brings about too, kills the command.
type Request struct {
	Policy     spec.Policy
	Args, Env  []string
	Dir        string
	Terminal   bool
	Namespaces confine.Namespaces
	// TrapsCPUID and AddsInterface tell how the policy's processor and addresses are shown here.
	TrapsCPUID, AddsInterface bool
	// Umask is -1 for the caller's: gob would drop Policy's pointer to a zero.
	Umask int
	// Private is an empty folder for the run's own files, where there are no mounts.
	Private string
}

// Reply is a supervisor's only message.
type Reply struct {
	Trace   *spec.Trace
	Envs    Environments
	Killed  bool
	Failure string
	// HasInterface tells a probe that one could be added.
	HasInterface bool
	Start        *spec.StartError
}

// SearchPath lists the folders on the command's PATH.
func (r *Request) SearchPath() []string {
	search := "/usr/local/bin:/usr/bin:/bin"
	if i := slices.IndexFunc(r.Env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") }); i >= 0 {
		search = r.Env[i][len("PATH="):]
	}
	return strings.Split(search, ":")
}
