// Package locale finds or compiles the locales that builds are given.
package locale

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

// Plain sorts and formats as C does, and every system has it.
const Plain = "C.UTF-8"

// Locale is a locale that a build can load.
type Locale struct {
	// Name is a value for LC_ALL.
	Name string
	// Path is the folder for LOCPATH, if the locale is not installed.
	Path string
}

// Foreign returns a locale of another language, for builds with the given root. If
// none is installed, it compiles one, which takes a second or two, and keeps it in the
// user's cache, but never below the folder avoid. A root other than the host's is only
// searched. With an error may come an English locale, which still sorts and writes
// dates unlike C.
func Foreign(ctx context.Context, root, avoid string) (Locale, error) {
	archived := readLocaleArchive(filepath.Join(root, localeArchive))
	installed := localeFolders(filepath.Join(root, localeFolder))
	for _, locale := range archived {
		installed = append(installed, locale.name)
	}
	if name := chooseLocale(installed, foreignLanguages[:]...); name != "" {
		return Locale{Name: name}, nil
	}
	err := errors.New("the root has no such locale: generate fr_FR.UTF-8 in it")
	if root == "" {
		var folder string
		if folder, err = compiledLocale(ctx, archived, avoid); err == nil {
			return Locale{Name: madeLocale + ".UTF-8", Path: folder}, nil
		}
	}
	return Locale{Name: chooseLocale(installed, "en")}, err
}

// chooseLocale returns an installed UTF-8 locale of the earliest language that has one.
func chooseLocale(installed []string, languages ...string) string {
	slices.Sort(installed)
	for _, wanted := range languages {
		for _, name := range installed {
			if base, ok := strings.CutSuffix(name, ".utf8"); ok && strings.HasPrefix(name, wanted+"_") {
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
