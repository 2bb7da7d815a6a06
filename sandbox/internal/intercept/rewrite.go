package intercept

import (
	"slices"

	"golang.org/x/sys/unix"
)

const (
	// scratchSize holds two paths and then some.
	scratchSize = 3 * unix.PathMax
	// scratchZone is far from anything that the kernel hands out, so that scratch
	// memory leaves a process's other addresses as they would have been.
	scratchZone = 0x3000_0000_0000
)

// heldCall is a call that the tracer has changed or wants to see the end of.
type heldCall struct {
	call  *Call
	entry registers
	// mapping marks that the task is running an mmap of ours instead.
	mapping bool
	// postponed marks that it is skipped, to be made again.
	postponed bool
}

// enter runs the handlers of a call under ptrace. A summoned task stops before
// the filter sees its call; the others were stopped by the filter.
func (s *Session) enter(t *task, summoned bool) {
	info, ok := getSyscallInfo(t.tid)
	if !ok || info.op == unix.PTRACE_SYSCALL_INFO_EXIT {
		return
	}
	call := new(Call)
	r := s.decode(call, t, info.arch, int32(info.number), info.args)
	if r == nil || summoned && r.stop {
		return // a signal handler got in first, and this call is its own
	}
	call.IP, call.stopped = info.ip, true
	r.handle(call)
	if !summoned && !call.answered && !call.changed && call.onExit == nil {
		return
	}
	regs, ok := getRegisters(t.tid)
	if !ok {
		return
	}
	t.held = &heldCall{call: call, entry: regs}
	switch {
	case call.answered:
		regs.setNumber(-1)
		regs.setResult(call.result)
		if !summoned {
			t.held = nil // no filter is left to overwrite the result
		}
	case !call.changed:
		return
	case call.needsScratch() && !t.findScratch():
		t.held.mapping = true
		regs.setNumber(numberOf(mmapCall(call.Compat), call.Compat))
		regs.setArgs(call.Compat, t.mmapArgs(call.Compat))
	default:
		call.apply(&regs, t.scratch)
	}
	setRegisters(t.tid, &regs)
}

// admitSignals takes the entry of the call before which a task's signals were blocked. It skips the
// call, so that they are delivered where there is none for them to fail.
func (t *task) admitSignals() {
	regs, ok := getRegisters(t.tid)
	ptraceInto(unix.PTRACE_SETSIGMASK, t.tid, t.ownMask)
	if t.ownMask, t.admitting = nil, true; ok {
		t.held = &heldCall{call: new(Call), entry: regs, postponed: true}
		regs.setNumber(-1)
		setRegisters(t.tid, &regs)
	}
}

// leave ends a held call: its result is amended, and the registers are put back.
func (t *task) leave() {
	held, call := t.held, t.held.call
	t.held = nil
	now, ok := getRegisters(t.tid)
	if !ok {
		return
	}
	regs, result := held.entry, now.result(call.Compat)
	switch {
	case held.postponed:
		regs.rewind()
	case held.mapping && result >= 0:
		t.scratch = uint64(result)
		regs.rewind()
	case held.mapping:
		regs.setResult(result)
	case call.answered:
		regs.setResult(call.result)
	default:
		for _, amend := range call.onExit {
			result = amend(result)
		}
		if regs.setResult(result); call.afterwards != nil {
			call.afterwards(&regs)
		}
	}
	if regs != now {
		setRegisters(t.tid, &regs)
	}
}

func (c *Call) needsScratch() bool {
	return c.viaSocketcall || slices.ContainsFunc(c.staged[:], func(data []byte) bool { return data != nil })
}

// findScratch tells whether the task has memory for changed arguments. The stack
// cannot serve: below a goroutine's lies another's.
func (t *task) findScratch() bool {
	if spare := t.process.spareScratch; t.scratch == 0 && len(spare) > 0 {
		t.scratch, t.process.spareScratch = spare[len(spare)-1], spare[:len(spare)-1]
	}
	return t.scratch != 0
}

func mmapCall(compat bool) string {
	if compat {
		return "mmap2"
	}
	return "mmap"
}

func (t *task) mmapArgs(compat bool) [6]uint64 {
	hint := scratchZone + uint64(t.tid)*scratchSize
	if compat {
		hint = 0
	}
	return [6]uint64{hint, scratchSize, unix.PROT_READ | unix.PROT_WRITE, unix.MAP_PRIVATE | unix.MAP_ANONYMOUS, ^uint64(0), 0}
}

// apply puts the handlers' changes into the task's registers and scratch memory.
func (c *Call) apply(regs *registers, scratch uint64) {
	var block []byte
	stage := func(data []byte) uint64 {
		block = append(block, make([]byte, -len(block)&7)...)
		addr := scratch + uint64(len(block))
		block = append(block, data...)
		return addr
	}
	args := c.Args
	for i, data := range c.staged {
		if data != nil {
			args[i] = stage(data)
		}
	}
	if c.viaSocketcall {
		var array []byte
		for _, arg := range args {
			array = c.AppendWord(array, arg)
		}
		args = regs.args(c.Compat)
		args[1] = stage(array)
	}
	c.Write(scratch, block)
	regs.setArgs(c.Compat, args)
	if c.replacement != "" {
		regs.setNumber(numberOf(c.replacement, c.Compat))
	}
}
