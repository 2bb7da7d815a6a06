package variations

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/sandrepro/sandrepro/sandbox"
)

// Values is what one build sees. A field left unset shows the host as it is.
type Values struct {
	// Name and Uname are as in [sandbox.Policy].
	Name  string
	Uname map[string]string
	// TimeStart is what the clock reads as the build starts, or the real time if
	// unset. ClockShift is added to it.
	TimeStart  time.Time
	ClockShift time.Duration
	DirOrder   sandbox.DirOrder
	NumCPUs    int
	// BuildPath and Home are absolute paths, as the build sees them.
	BuildPath, Home string
	// User's Home is ignored in favour of the field above.
	User *sandbox.User
	// PathEntry is added to the end of PATH.
	PathEntry string
	Locale    Locale
	Zone      Zone
	Umask     *fs.FileMode
	NoASLR    bool
	// Added holds NAME=VALUE pairs for the environment, and ReverseEnv turns the
	// order of all variables round.
	Added      Env
	ReverseEnv bool
}

// Setting is what the sandbox needs to show a build its [Values].
type Setting struct {
	Policy sandbox.Policy
	Env    Env
}

// Setting applies the values to an environment, for a build that starts now. The
// caller adds what the build may touch, and provides the folders.
func (v Values) Setting(env []string) Setting {
	setting := Setting{Env: append(Env{}, env...)}
	for _, variation := range table {
		variation.apply(v, &setting)
	}
	return setting
}

// With returns v with each field that over sets replaced.
func (v Values) With(over Values) Values {
	uname := map[string]string{}
	maps.Copy(uname, v.Uname)
	maps.Copy(uname, over.Uname)
	return Values{
		Name:       cmp.Or(over.Name, v.Name),
		Uname:      uname,
		TimeStart:  cmp.Or(over.TimeStart, v.TimeStart),
		ClockShift: cmp.Or(over.ClockShift, v.ClockShift),
		DirOrder:   cmp.Or(over.DirOrder, v.DirOrder),
		NumCPUs:    cmp.Or(over.NumCPUs, v.NumCPUs),
		BuildPath:  cmp.Or(over.BuildPath, v.BuildPath),
		Home:       cmp.Or(over.Home, v.Home),
		User:       cmp.Or(over.User, v.User),
		PathEntry:  cmp.Or(over.PathEntry, v.PathEntry),
		Locale:     cmp.Or(over.Locale, v.Locale),
		Zone:       cmp.Or(over.Zone, v.Zone),
		Umask:      cmp.Or(over.Umask, v.Umask),
		NoASLR:     over.NoASLR || v.NoASLR,
		Added:      slices.Concat(v.Added, over.Added),
		ReverseEnv: over.ReverseEnv || v.ReverseEnv,
	}
}
