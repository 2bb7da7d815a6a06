package spec

import (
	"syscall"
	"time"
)

// Trace is what a command did. Paths are absolute, as the command saw them, from
// outside any root or namespace that it made.
type Trace struct {
	// ExitCode is the command's exit status, or 128 plus Signal.
	ExitCode int
	// Signal is the signal that ended the command, if one did.
	Signal syscall.Signal
	// Start and End are on the real clock. Adding ClockShift gives the command's.
	Start, End time.Time
	ClockShift time.Duration
	// Denials lists what the sandbox refused, each once, up to [MaxDenials] a kind.
	Denials []Denial

	// Processes is in order of birth, so the command itself is the first.
	Processes []Process
	// Files holds each path that an [Access] refers to. A pipe is "pipe:[inode]".
	Files []string
	// Missing lists, under [RecordReads], paths in the policy's folders that the
	// command tried to open or run and did not find, up to [MaxMissing].
	Missing []string
	// Contested names, without their folders, the files that two processes overwrote side
	// by side before [Policy.Jobs] could order them. It needs an order.
	Contested []string
}

// Mounted stands before the path of a file that only a mount of the command's own holds, such as bwrap's --tmpfs.
const Mounted = "/proc/mounted"

// Limits on the lists of a [Trace] that a looping command could grow for ever.
const (
	MaxDenials = 100
	MaxMissing = 10000
)

// Process is one program run by one process. A fork that has done nothing yet
// becomes the program that it executes. Any other exec begins a new Process,
// whose parent is the one that it replaces.
type Process struct {
	// Parent indexes [Trace.Processes]. It is -1 for the command itself.
	Parent int
	PID    int
	// Forked marks a copy of the parent, such as a subshell, that executed
	// nothing. It shares the parent's Args, Env, Program, Interpreter and Dir.
	Forked bool
	// Args is the argument list as passed to exec, without a script's interpreter.
	Args []string
	// Env is the environment as passed to exec, under [RecordReads] or [Policy.RecordEnv].
	// Processes with equal ones share the slice.
	Env []string
	// Program is the file that was executed: for a script, the script.
	Program string
	// Interpreter is the program that a script's first line names. It is empty for any other.
	Interpreter string
	// Dir is the working folder at exec.
	Dir string
	// Stdin, Stdout and Stderr are the file or pipe on descriptors 0 to 2 at exec, as
	// indexes of [Trace.Files], or -1 for anything else. Stderr needs [RecordReads].
	Stdin, Stdout, Stderr int
	// Start and End place the process on the same counter as [Access.At].
	Start, End int
	// Began and Ended are counted from [Trace.Start].
	Began, Ended time.Duration
	// CPU is the processor time of the process and of the children that it waited for. It is
	// 0 for a program that executed another, and else counts the programs before it.
	CPU time.Duration
	// ExitCode is as in [Trace]. It is 0 for a program that executed another.
	ExitCode int
	// Accesses holds the first access of each kind to each file in the policy's
	// folders and the private temporary ones, and a later one where the file was written
	// anew after another process had used it. The rest of the system is left out.
	Accesses []Access
	Observed Facts
}

// Access is one use of a file by a process.
type Access struct {
	Kind AccessKind
	// Made is set if the file did not exist, and Anew if nothing of its content is left.
	Made, Anew bool
	// File indexes [Trace.Files].
	File int32
	// From is, for [Renamed] and [Linked], the file that File came from, else -1.
	From int32
	// At orders the events of one run.
	At int32
}

// AccessKind is what a process did with a file.
type AccessKind uint8

// The kinds of access. A shell opens a redirection itself, so for a command's
// output look at [Process.Stdout] as well.
const (
	Read    AccessKind = iota // opened for reading, or executed
	Wrote                     // opened for writing, or made as a folder or symbolic link
	Listed                    // read as a folder; needs a DirOrder
	Renamed                   // moved here
	Linked                    // hard-linked here
	Removed                   // under [RecordChanges]
	Altered                   // in its mode, times, size or attributes, under [RecordChanges]
)

// Facts is a set of things that a process asked about the machine. The clock and
// the environment are absent, since reading them takes no system call.
type Facts uint16

// The facts that a process can be seen to observe. Those that come from a file
// need [RecordReads].
const (
	SawUname        Facts = 1 << iota // uname(2), which tells both kernel and host name
	SawKernelFile                     // /proc/version and the like
	SawHostFile                       // /etc/hostname, /etc/hosts and the like
	SawListing                        // the entries of a folder
	SawCPUs                           // the affinity mask, /proc/cpuinfo and the like
	SawIDs                            // getuid and the like, where they are faked; a fork's may count for its parent
	SawUserFile                       // /etc/passwd or /etc/group
	SawRandomFile                     // /dev/urandom, /dev/random or the kernel's uuid file
	SawDistribution                   // /etc/os-release and the like
)

// Denial is something that the sandbox refused.
type Denial struct {
	Kind DenialKind
	// Target is the path, address or system call.
	Target string
	// Program is the name of the program that tried.
	Program string
}

// DenialKind is the reason for a [Denial].
type DenialKind string

// The reasons for a denial.
const (
	DeniedWrite     DenialKind = "write"     // a change outside the writable folders
	DeniedNetwork   DenialKind = "network"   // an IP address that the command did not bind
	DeniedSocket    DenialKind = "socket"    // a Unix socket that the command did not bind
	DeniedTracing   DenialKind = "tracing"   // ptrace or a seccomp listener, which the sandbox itself uses
	DeniedPort      DenialKind = "port"      // a port held by an outsider, where loopback is shared
	DeniedNamespace DenialKind = "namespace" // a mount, or the ids of a new user namespace, which [Policy.Nesting] would allow
	DeniedHidden    DenialKind = "hidden"    // a file in the host's /tmp or the like, which [Policy.Readable] would show
)

// StartError says that the command's program could not be executed.
type StartError struct {
	// Program is the command's first word, and Path the file found for it, if any.
	Program, Path string
	// Err is a [syscall.Errno].
	Err error
	// Reason gives the cause and the next step: a missing command or interpreter,
	// no permission to execute, CRLF line ends or no "#!" line.
	Reason string
}

func (e *StartError) Error() string { return "cannot run " + e.Program + ": " + e.Reason }
func (e *StartError) Unwrap() error { return e.Err }
