package variations

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/variations/internal/locale"
)

// Locales varies the language and its rules.
const Locales = "locales"

// Locale is a locale that a build can load: a Name for LC_ALL and, if it is not
// installed, the Path for LOCPATH.
type Locale = locale.Locale

var locales = variation{
	name:    Locales,
	summary: "the locale: the character set, how text sorts, and how dates and numbers are written",
	choose: func(r Request) choice {
		other := cmp.Or(r.Second.Locale, r.Host.Locale)
		// Both sides get the folder, so that they can load the same locales.
		c := choice{
			first: localeSide(Locale{Name: locale.Plain, Path: other.Path}), second: localeSide(other),
			pinned: localeSide(Locale{Name: locale.Plain}), probe: "locale charmap d_t_fmt",
			// These break many a sound build, by a character that they lack or by [a-z], so the pair has none of them.
			thirds: func(ctx context.Context) []side {
				thirds := []side{localeSide(Locale{Name: "C", Path: other.Path})}
				for _, odd := range locale.Odd(ctx, r.Host.Root, r.Host.source) {
					thirds = append(thirds, localeSide(odd))
				}
				return thirds
			},
		}
		switch {
		case other.Name == "":
			c.cannotVary = r.Host.NoLocale
		case other == r.Host.Locale && r.Host.NoLocale != "":
			c.partly = "the language was not varied: " + r.Host.NoLocale
		}
		return c
	},
}

func localeSide(l Locale) side {
	return side{[]field{{"LC_ALL", l.Name}}, func(s *Setting) {
		s.Env = slices.DeleteFunc(s.Env, func(pair string) bool { return strings.HasPrefix(pair, "LC_") })
		s.Env.Set("LANG", l.Name)
		s.Env.Set("LC_ALL", l.Name)
		// gettext prefers LANGUAGE even to LC_ALL=C.UTF-8, the usual fix for a leak.
		s.Env.Unset("LANGUAGE")
		if l.Path != "" {
			inherited, _ := s.Env.Lookup("LOCPATH")
			s.Env.Set("LOCPATH", strings.TrimSuffix(l.Path+":"+inherited, ":"))
			s.Policy.System = append(s.Policy.System, l.Path)
		}
	}}
}

// FindLocale sets Locale and NoLocale, for builds with the given root. If no fit locale
// is installed, it compiles one into the user's cache, but never below the folder avoid.
func (h *Host) FindLocale(ctx context.Context, root, avoid string) {
	h.source = avoid
	found, err := locale.Foreign(ctx, root, avoid)
	if h.Locale, h.NoLocale = found, ""; err != nil {
		h.NoLocale = err.Error()
	}
}
