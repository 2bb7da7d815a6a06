// Package intercept starts a command and hands chosen system calls of all its
// processes to handlers, which may answer a call, change its arguments or amend
// its result.
//
// Two mechanisms work together. Seccomp notification is quick but can only answer
// a call or let it pass. ptrace can do everything, at several times the cost, and
// also follows fork, exec, exit and signals. Handlers need not know which one
// brought them a call: see [Call.NeedsStop].
//
// The package takes over its process, whose children it reaps.
package intercept

import (
	"slices"

	"golang.org/x/sys/unix"
)

// Rule asks for one system call, by its libseccomp name, on every architecture
// that has it. The handlers of a call run in the order of their rules until one
// answers. No two handlers, of any call, run at the same time.
type Rule struct {
	Call string
	// When lists the cases to intercept, each a set of conditions that must all
	// hold. Empty means always.
	When [][]Cond
	// Handle gets the call. Without it, the filter itself answers with Errno.
	Handle func(*Call)
	Errno  unix.Errno
	// Stop takes the call by ptrace from the start. It suits calls that Handle
	// usually changes, and is required for calls that usually block.
	Stop bool
	// Blocks tells whether this very call can sleep, so that a signal may end it.
	Blocks func(*Call) bool
}

// Marked exempts native calls from every rule where the upper half of their first
// argument is Mark.
type Marked struct {
	Calls []string
	Mark  uint32
}

// Cond is a condition on one argument.
type Cond struct {
	arg         uint
	mask, value uint64
	nonZero     bool
}

// Masked holds where the argument's bits under mask equal value.
func Masked(arg uint, mask, value uint64) Cond { return Cond{arg: arg, mask: mask, value: value} }

// Is holds where an int argument equals value.
func Is(arg uint, value uint64) Cond { return Masked(arg, 0xffffffff, value) }

// Has holds where the argument has all of these bits.
func Has(arg uint, bits uint64) Cond { return Masked(arg, bits, bits) }

// NonZero holds where a pointer argument is given.
func NonZero(arg uint) Cond { return Cond{arg: arg, nonZero: true} }

func (c Cond) holds(args *[6]uint64) bool {
	if c.nonZero {
		return args[c.arg] != 0
	}
	return args[c.arg]&c.mask == c.value
}

func (r *Rule) matches(args *[6]uint64) bool {
	return len(r.When) == 0 || slices.ContainsFunc(r.When, func(conds []Cond) bool {
		return !slices.ContainsFunc(conds, func(c Cond) bool { return !c.holds(args) })
	})
}

// route is all the rules of one call.
type route struct {
	name  string
	rules []Rule
	stop  bool
}

func routesOf(rules []Rule) map[string]*route {
	routes := map[string]*route{}
	for _, rule := range rules {
		r := routes[rule.Call]
		if r == nil {
			r = &route{name: rule.Call}
			routes[rule.Call] = r
		}
		r.rules = append(r.rules, rule)
		r.stop = r.stop || rule.Stop
	}
	return routes
}

// cases is the union of the rules' cases. Nil means always.
func (r *route) cases() [][]Cond {
	var all [][]Cond
	for _, rule := range r.rules {
		if len(rule.When) == 0 {
			return nil
		}
		all = append(all, rule.When...)
	}
	return all
}

func (r *route) filterOnly() bool { return r.rules[0].Handle == nil }

func (r *route) handle(c *Call) {
	for i := range r.rules {
		if rule := &r.rules[i]; rule.matches(&c.Args) {
			rule.Handle(c)
		}
		if c.answered || c.wantsStop || c.kept {
			return
		}
	}
}

func (r *route) blocks(c *Call) bool {
	return slices.ContainsFunc(r.rules, func(rule Rule) bool { return rule.Blocks != nil && rule.Blocks(c) })
}
