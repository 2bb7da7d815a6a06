package variations

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	localeFolder  = "/usr/lib/locale"
	localeArchive = localeFolder + "/locale-archive"
)

// foreignLanguages are those that will do, best first. Estonian and Turkish are
// absent on purpose: they break [a-z] and tolower in builds that are sound.
var foreignLanguages = [...]string{"fr", "es", "it", "pt", "de", "nl", "ru", "pl"}

// FindLocale sets Locale or NoLocale, for builds with the given root. If no fit
// locale is installed, it compiles one, which takes a second or two, and keeps it
// in the user's cache, but never below the folder avoid. A root other than the
// host's is only searched.
func (h *Host) FindLocale(ctx context.Context, root, avoid string) {
	archived := readLocaleArchive(filepath.Join(root, localeArchive))
	installed := localeFolders(filepath.Join(root, localeFolder))
	for _, locale := range archived {
		installed = append(installed, locale.name)
	}
	if name := chooseLocale(installed, foreignLanguages[:]...); name != "" {
		h.Locale, h.NoLocale = Locale{Name: name}, ""
		return
	}
	err := errors.New("the root has no such locale: generate fr_FR.UTF-8 in it")
	if root == "" {
		var folder string
		if folder, err = compiledLocale(ctx, archived, avoid); err == nil {
			h.Locale, h.NoLocale = Locale{Name: madeLocale + ".UTF-8", Path: folder}, ""
			return
		}
	}
	// English still sorts and writes dates unlike C.
	h.Locale, h.NoLocale = Locale{Name: chooseLocale(installed, "en")}, err.Error()
}

// chooseLocale returns an installed UTF-8 locale of the earliest language that has one.
func chooseLocale(installed []string, languages ...string) string {
	slices.Sort(installed)
	for _, wanted := range languages {
		for _, name := range installed {
			if base, ok := strings.CutSuffix(name, ".utf8"); ok && language(name) == wanted {
				return base + ".UTF-8"
			}
		}
	}
	return ""
}

func localeFolders(parent string) []string {
	entries, _ := os.ReadDir(parent) // No folder, no locales.
	var names []string
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(parent, entry.Name(), "LC_COLLATE")); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names
}
