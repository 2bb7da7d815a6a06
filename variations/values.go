package variations

import (
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Values is what one build sees: a side of each variation.
type Values struct {
	Layout
	sides []side
}

// Layout is what the caller provides before a build starts: its folders, and the
// state of its copy of the source.
type Layout struct {
	// BuildPath and Home are absolute paths, as the build sees them.
	BuildPath, Home string
	Umask           *fs.FileMode
	// TimeStart is what the clock reads as the build starts, or the real time if
	// unset. ClockShift is added to it.
	TimeStart  time.Time
	ClockShift time.Duration
	Clone      Clone
}

// Setting is what shows a build its [Values].
type Setting struct {
	Layout
	Policy sandbox.Policy
	Env    Env
}

func newValues(sides []side) Values {
	v := Values{sides: sides}
	v.Layout = v.Setting(nil).Layout
	return v
}

// Setting applies the values to an environment, for a build that starts now. The
// caller adds what the build may touch, and provides the folders.
func (v Values) Setting(env []string) Setting {
	setting := Setting{Layout: v.Layout, Env: append(Env{}, env...)}
	for _, side := range v.sides {
		if side.apply != nil {
			side.apply(&setting)
		}
	}
	return setting
}

// With returns the values of a [Plan] with third values in the place of their variations' own.
func (v Values) With(thirds ...Third) Values {
	sides := slices.Clone(v.sides)
	for _, third := range thirds {
		sides[slices.Index(Names(), third.Variation)] = third.side
	}
	return newValues(sides)
}

// Pinned returns the constants that make a build see the same machine on any host, but
// for those that the request gives, and says what this machine cannot pin.
func Pinned(request Request) (values Values, limits []string) {
	var pinned []side
	for _, v := range table {
		c := v.choose(request)
		if pinned = append(pinned, c.pinned); c.cannotPin != "" {
			limits = append(limits, c.cannotPin)
		}
	}
	return newValues(pinned), limits
}

// Given holds the values that a user chose for one side. An unset field is left to the plan.
type Given struct {
	// Name and Uname are as in [sandbox.Policy].
	Name    string            `json:"name,omitzero"`
	Uname   map[string]string `json:"uname,omitzero"`
	NumCPUs int               `json:"num_cpus,omitzero"`
	// BuildPath is absolute, as the build sees it.
	BuildPath string       `json:"build_path,omitzero"`
	Umask     *fs.FileMode `json:"umask,omitzero"`

	// TimeStart is for the first side, and DirOrder for [Given.Values].
	TimeStart time.Time        `json:"time_start,omitzero"`
	DirOrder  sandbox.DirOrder `json:"dir_order,omitzero"`

	// The rest are for the second side. Added holds NAME=VALUE pairs.
	ClockShift time.Duration `json:"clock_shift,omitzero"`
	User       *sandbox.User `json:"user,omitzero"`
	Locale     Locale        `json:"locale,omitzero"`
	Added      Env           `json:"added,omitzero"`
}

// Values shows the host as it is, but for the first side's values that are given.
func (g Given) Values() Values {
	given := []side{
		kernelSide(g.Uname), hostSide(g.Name, g.Uname), clockSide(g.TimeStart, 0), orderSide(g.DirOrder), countSide(g.NumCPUs),
	}
	if g.BuildPath != "" {
		given = append(given, pathSide(g.BuildPath))
	}
	if g.Umask != nil {
		given = append(given, maskSide(*g.Umask))
	}
	return newValues(given)
}

// Env is an environment: NAME=VALUE pairs, in order.
type Env []string

// Lookup returns a variable's value, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, pair := range e {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value, true
		}
	}
	return "", false
}

// Get returns a variable's first value, as getenv(3) does, or "".
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// Set gives a variable a value. A new one goes to the end.
func (e *Env) Set(name, value string) {
	if !e.replace(name, value) {
		*e = append(*e, name+"="+value)
	}
}

// SetAll sets each of the NAME=VALUE pairs.
func (e *Env) SetAll(pairs []string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		e.Set(name, value)
	}
}

// Unset removes variables.
func (e *Env) Unset(names ...string) {
	*e = slices.DeleteFunc(*e, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(names, name)
	})
}

// replace changes a variable only if it is set, and tells whether it was.
func (e Env) replace(name, value string) (found bool) {
	for i, pair := range e {
		if strings.HasPrefix(pair, name+"=") {
			e[i], found = name+"="+value, true
		}
	}
	return found
}
