package variations

import (
	"cmp"
	"slices"
	"strings"
)

// Locale is a locale that a build can load.
type Locale struct {
	// Name is a value for LC_ALL.
	Name string
	// Path is the folder for LOCPATH, if the locale is not installed.
	Path string
}

const plainLocale = "C.UTF-8"

var locales = variation{
	name:    Locales,
	summary: "the locale: how text sorts and how dates and numbers are written",
	choose: func(r Request) choice {
		other := cmp.Or(r.Second.Locale, r.Host.Locale)
		// Both sides get the folder, so that they can load the same locales.
		c := choice{first: Values{Locale: Locale{plainLocale, other.Path}}, second: Values{Locale: other}}
		switch {
		case other.Name == "":
			c.cannotVary = r.Host.NoLocale
		case other == r.Host.Locale && language(other.Name) == "en":
			c.partly = "the language was not varied: " + r.Host.NoLocale
		}
		return c
	},
	apply: func(v Values, s *Setting) {
		if v.Locale.Name == "" {
			return
		}
		s.Env = slices.DeleteFunc(s.Env, func(pair string) bool { return strings.HasPrefix(pair, "LC_") })
		s.Env.Set("LANG", v.Locale.Name)
		s.Env.Set("LC_ALL", v.Locale.Name)
		// gettext prefers LANGUAGE even to LC_ALL=C.UTF-8, the usual fix for a leak.
		s.Env.Unset("LANGUAGE")
		if v.Locale.Path != "" {
			path := v.Locale.Path
			if inherited, _ := s.Env.Lookup("LOCPATH"); inherited != "" {
				path += ":" + inherited
			}
			s.Env.Set("LOCPATH", path)
			s.Policy.System = append(s.Policy.System, v.Locale.Path)
		}
	},
	fields: func(v Values) []field { return []field{{"LC_ALL", v.Locale.Name}} },
}

// language returns the "fr" of "fr_FR.UTF-8".
func language(locale string) string {
	code, _, _ := strings.Cut(locale, "_")
	return code
}
