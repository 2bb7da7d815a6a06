package check

import (
	"slices"

	"github.com/sandrepro/sandrepro/variations"
)

// inherit returns the caller's environment, less what describes the caller's own
// process and would be false or harmful in a build.
func inherit(caller []string) variations.Env {
	env := variations.Env(slices.Clone(caller))
	env.Unset("OLDPWD", "_")
	// Under "make check", the build's make would join a jobserver that is out of its
	// reach, and print its folder into whatever captures its output.
	if _, nested := env.Lookup("MAKELEVEL"); nested {
		env.Unset("MAKELEVEL", "MAKEFLAGS", "MFLAGS", "MAKEOVERRIDES", "MAKE_TERMOUT", "MAKE_TERMERR", "CARGO_MAKEFLAGS")
	}
	return env
}

// pins are variables with which a builder asks for determinism. They are inputs
// like any other, but the verdict depends on them.
var pins = [...]string{"SOURCE_DATE_EPOCH", "PYTHONHASHSEED", "PERL_HASH_SEED"}

// inheritedPins has a sentence for each pin that the caller has set.
func inheritedPins(env variations.Env) []string {
	var notes []string
	for _, name := range pins {
		if value, _ := env.Lookup(name); value != "" {
			notes = append(notes, "both builds inherited "+name+", so the verdict holds where that is set alike")
		}
	}
	return notes
}
