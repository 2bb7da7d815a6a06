package intercept

import "golang.org/x/sys/unix"

// Call is one system call, held before the kernel acts on it. A handler that does
// nothing lets it go on.
type Call struct {
	Memory
	Name    string
	Number  int32
	Args    [6]uint64
	IP      uint64
	Process *Process

	session   *Session
	stopped   bool
	wantsStop bool
	// notice is the id of its notification, and kept marks that [Call.Keep] has taken that.
	notice *notification
	kept   bool
	// viaSocketcall marks arguments that came from an array in memory.
	viaSocketcall bool

	answered bool
	result   int64
	file     *madeFile

	changed     bool
	replacement string
	staged      [6][]byte
	onExit      []func(result int64) int64
	// afterwards changes the registers with which the task goes on.
	afterwards func(*registers)

	paths [6]struct {
		text       string
		read, good bool
	}
}

type madeFile struct {
	content []byte
	flags   uint32
}

// Int returns an argument of the C type int.
func (c *Call) Int(arg int) int { return int(int32(c.Args[arg])) }

// Path returns the string that an argument points to. It is false where the kernel
// is going to refuse the argument.
func (c *Call) Path(arg int) (string, bool) {
	p := &c.paths[arg]
	if !p.read {
		p.read = true
		p.text, p.good = c.path(c.Args[arg], &c.session.pathBuf)
	}
	return p.text, p.good
}

// Strings returns the list that an argument such as argv points to, as far as it can be read.
func (c *Call) Strings(arg int) (list []string) {
	words := wordReader{Memory: c.Memory, addr: c.Args[arg]}
	for addr := words.next(); addr != 0; addr = words.next() {
		var text []byte
		for {
			part, whole := c.path(addr+uint64(len(text)), &c.session.pathBuf)
			if whole || !c.Read(addr+uint64(len(text)), c.session.pathBuf[:]) {
				list = append(list, string(text)+part)
				break
			}
			text = append(text, c.session.pathBuf[:]...)
		}
	}
	return list
}

// Return answers the call in the kernel's place.
func (c *Call) Return(result int64) { c.answered, c.result = true, result }

// Fail answers the call with an error.
func (c *Call) Fail(errno unix.Errno) { c.Return(-int64(errno)) }

// ReturnWith copies data to addr and answers with result, or else with EFAULT.
func (c *Call) ReturnWith(result int64, addr uint64, data []byte) {
	if c.Write(addr, data) {
		c.Return(result)
	} else {
		c.Fail(unix.EFAULT)
	}
}

// ReturnFile answers an open that has these flags with a new descriptor, from which
// content can be read. Only the listener can do that, so no rule of the call may have Stop.
func (c *Call) ReturnFile(content []byte, flags uint64) {
	c.file = &madeFile{content, uint32(flags & unix.O_CLOEXEC)}
}

// Affinity is the mask that was noted for a task, or for one that it descends from, or else nil.
func (c *Call) Affinity(tid int) *unix.CPUSet {
	if t := c.session.tasks[tid]; t != nil {
		return t.affinity
	}
	return nil
}

// NoteAffinity remembers a mask for one of the session's tasks, and leaves the real one alone.
func (c *Call) NoteAffinity(tid int, mask unix.CPUSet) {
	if t := c.session.tasks[tid]; t != nil {
		t.affinity = &mask
	}
}

// Stopped tells whether ptrace holds the call.
func (c *Call) Stopped() bool { return c.stopped }

// NeedsStop tells whether the call came by notification, which cannot change it.
// If so, the call is made again under ptrace and its handlers run again from the
// first, so what they have done up to here must bear repeating. The methods below
// all imply it.
func (c *Call) NeedsStop() bool {
	c.wantsStop = !c.stopped
	return c.wantsStop
}

// SetArg changes an argument. The task finds its registers unchanged afterwards.
func (c *Call) SetArg(arg int, value uint64) {
	if !c.NeedsStop() {
		c.Args[arg], c.changed = value, true
	}
}

// SetData points an argument at a copy of data, of at most PATH_MAX bytes.
func (c *Call) SetData(arg int, data []byte) {
	if !c.NeedsStop() {
		c.staged[arg], c.changed = data, true
	}
}

// SetPath is SetData for a string, which later handlers get from [Call.Path].
func (c *Call) SetPath(arg int, path string) {
	if len(path) >= unix.PathMax {
		c.Fail(unix.ENAMETOOLONG)
		return
	}
	c.SetData(arg, append([]byte(path), 0))
	p := &c.paths[arg]
	p.text, p.read, p.good = path, true, true
}

// Replace makes another call instead, which no rule may ask for.
func (c *Call) Replace(name string, args ...uint64) {
	if !c.NeedsStop() {
		c.replacement, c.changed = name, true
		copy(c.Args[:], args)
	}
}

// OnExit has amend called when the kernel is done, with the result or a negated
// errno. What amend returns is what the task gets.
func (c *Call) OnExit(amend func(result int64) int64) {
	if !c.NeedsStop() {
		c.onExit = append(c.onExit, amend)
	}
}

// OnSuccess has amend called when the kernel is done, unless the call failed.
func (c *Call) OnSuccess(amend func()) {
	c.OnExit(func(result int64) int64 {
		if result >= 0 {
			amend()
		}
		return result
	})
}
