package build

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/variations"
)

// Inherit returns the caller's environment, less what describes the caller's own
// process and would be false or harmful in a build, or would hide a leak.
func Inherit(caller []string) variations.Env {
	env := variations.Env(slices.Clone(caller))
	env.Unset("OLDPWD", "_")
	// A fixed seed would give both builds one order of hashes, and hide a leak of it.
	env.Unset("PYTHONHASHSEED", "PERL_HASH_SEED", "PERL_PERTURB_KEYS", "QT_HASH_SEED")
	// So would a preference of the caller's shell or image that the next builder lacks: for
	// no bytecode, for one encoding or style of dates, or for options of the archivers.
	env.Unset("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONUTF8", "PYTHONIOENCODING", "PYTHONCOERCECLOCALE",
		"PERL_UNICODE", "TIME_STYLE", "TAR_OPTIONS", "ZIPOPT", "XZ_OPT", "XZ_DEFAULTS", "ZERO_AR_DATE")
	for _, name := range []string{"GZIP", "ZIP"} { // to a makefile, these may name the program
		if options, _ := env.Lookup(name); strings.HasPrefix(options, "-") {
			env.Unset(name)
		}
	}
	// Under "make check", the build's make would join a jobserver that is out of its
	// reach, and print its folder into whatever captures its output.
	if _, nested := env.Lookup("MAKELEVEL"); nested {
		env.Unset("MAKELEVEL", "MAKEFLAGS", "MFLAGS", "MAKEOVERRIDES", "MAKE_TERMOUT", "MAKE_TERMERR", "CARGO_MAKEFLAGS")
	}
	if preloaded, ok := env.Lookup("LD_PRELOAD"); ok && isFaker(preloaded) {
		libraries := strings.FieldsFunc(preloaded, func(r rune) bool { return r == ':' || r == ' ' })
		env.Set("LD_PRELOAD", strings.Join(slices.DeleteFunc(libraries, isFaker), ":"))
		// fakeroot refuses to start where it finds the key of another.
		env.Unset("FAKEROOTKEY", "FAKED_MODE")
	}
	return env
}

// isFaker tells whether a preloaded library would answer for the clock or the user
// before the sandbox is asked, and so alike in both builds.
func isFaker(library string) bool {
	return slices.ContainsFunc([]string{"libfaketime", "libfakeroot", "libnss_wrapper", "libuid_wrapper"},
		func(name string) bool { return strings.Contains(library, name) })
}
