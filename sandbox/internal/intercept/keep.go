package intercept

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox/internal/strict"
)

// Keep leaves a notified call waiting, unseen by later handlers, until a handler, a hook
// or [Call.Watch] calls release. All its handlers then run again, and find it [Call.Stopped].
func (c *Call) Keep() (release func()) {
	s, t, kept := c.session, c.session.tasks[c.TID], *c.notice
	c.kept, t.kept = true, &kept
	return func() {
		if t.kept == &kept {
			t.kept = nil
		}
		// A task that was killed, or that a signal took out of the call, must not be summoned.
		if s.stands(kept.id) {
			r := t.summon(kept.id)
			s.send(&r)
		}
	}
}

// Watch calls look, as if it were a handler, again and again until that returns false.
// Most waits are over in a moment, so it begins quickly and slows down while look finds
// nothing to do. serving tells whether some task that seems asleep is waiting for the
// listener, and is to be asked after the tasks have been looked at.
func (c *Call) Watch(look func(serving func() bool) (acted, again bool)) {
	const shortest, longest = 100 * time.Microsecond, 4 * time.Millisecond
	s := c.session
	go func() {
		for pause, again := shortest, true; again; pause = min(pause+pause/2, longest) {
			// The runtime's own timers count in milliseconds.
			_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(pause))), nil) // a signal only shortens it
			s.mu.Lock()
			var acted bool
			acted, again = look(func() bool { return s.pending() || s.serving.Load() })
			s.mu.Unlock()
			if acted {
				pause = shortest
			}
		}
	}()
}

// OthersWait tells whether other calls are waiting for the listener. Their tasks seem asleep.
func (c *Call) OthersWait() bool { return c.session.pending() }

func (s *Session) pending() bool {
	fds := []unix.PollFd{{Fd: int32(s.listener), Events: unix.POLLIN}}
	_, err := unix.Poll(fds, 0)
	return !strict.Check("poll", err, unix.EINTR) || fds[0].Revents&unix.POLLIN != 0
}
