package jobs

import (
	"bytes"
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/abi"
	"github.com/sandrepro/sandrepro/sandbox/internal/intercept"
	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// Job is a process, in the tree of who started whom. It outlives the process.
type Job struct {
	process *intercept.Process
	parent  *Job
	depth   int
	// born and ended are on the queue's counter. ended is 0 while it lives.
	born, ended int
	// children counts those that live.
	children int
	// waits counts its calls that are kept.
	waits int
	// prints counts the writes to its standard output that have been looked at.
	prints int
	// hadTurn marks that nothing before it was busy, and overdue that it kept another waiting too long.
	hadTurn, overdue bool
	// restless marks that it has kept a descendant waiting too long.
	restless bool
	// wasRunning and used are its state and its CPU time at the last look.
	wasRunning bool
	used       time.Duration
	// fed marks that its standard input is the output of a sibling.
	fed     bool
	streams [2]string
}

// branches returns the two siblings from which a and b descend, or nil if one descends from the other.
func branches(a, b *Job) (ofA, ofB *Job) {
	for a.depth > b.depth {
		a = a.parent
	}
	for b.depth > a.depth {
		b = b.parent
	}
	if a == b {
		return nil, nil
	}
	for a.parent != b.parent {
		a, b = a.parent, b.parent
	}
	return a, b
}

// overlap tells whether a and b belong to siblings that lived at one time.
func overlap(a, b *Job) bool {
	if a, b = branches(a, b); a == nil {
		return false
	}
	return (a.ended == 0 || a.ended > b.born) && (b.ended == 0 || b.ended > a.born)
}

// stream names its standard input or output. Many programs close those before they end.
func (j *Job) stream(fd int) string {
	j.streams[fd] = cmp.Or(abi.DescriptorPath(j.process.PID, fd), j.streams[fd])
	return j.streams[fd]
}

// activity is what a process is doing.
type activity int

const (
	// blocked is waiting for another process, and maybe for one that is kept.
	blocked activity = iota
	// sleeping is going to go on by itself.
	sleeping
	running
)

func (j *Job) activity() activity {
	tasks := []string{strconv.Itoa(j.process.PID)}
	if j.process.Threaded() {
		entries, _ := os.ReadDir(abi.ProcPath(j.process.PID, "task")) // it may have been killed
		for _, entry := range entries {
			tasks = append(tasks, entry.Name())
		}
	}
	for _, task := range tasks {
		// The state follows the name, which may hold anything.
		stat, _ := strict.ReadFile(abi.ProcPath(j.process.PID, "task/"+task+"/stat")) // as above
		if _, state, _ := bytes.Cut(stat[max(0, bytes.LastIndexByte(stat, ')')):], []byte(" ")); len(state) > 0 && state[0] != 'S' {
			return running
		}
	}
	call, _ := os.ReadFile(abi.ProcPath(j.process.PID, "syscall")) // without it a sleep is not waited for
	number, _, _ := strings.Cut(string(call), " ")
	if number == strconv.Itoa(unix.SYS_CLOCK_NANOSLEEP) || number == strconv.Itoa(unix.SYS_NANOSLEEP) {
		return sleeping
	}
	return blocked
}

// OutputIsFull tells whether a write to the standard output is waiting for a reader, so
// that a signal may end it. Any other that a signal meets has only been waiting for the supervisor.
func OutputIsFull(c *intercept.Call) bool {
	var stat unix.Stat_t
	link := abi.DescriptorLink(c.TID, 1)
	if strict.Stat(link, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFIFO {
		return stat.Mode&unix.S_IFMT == unix.S_IFSOCK
	}
	fd, err := strict.Open(link, unix.O_WRONLY|unix.O_NONBLOCK)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, 0)
	return strict.Check("poll", err, unix.EINTR) && ready == 0
}
