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

// foreignLanguages are those that will do, best first. For Estonian and Turkish see [Odd].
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
	installed, archived := list(root)
	if name := chooseLocale(installed, foreignLanguages[:]...); name != "" {
		return Locale{Name: name}, nil
	}
	err := errors.New("the root has no such locale: generate fr_FR.UTF-8 in it")
	if root == "" {
		var folder string
		if folder, err = compiled(ctx, archived, avoid, madeLocale); err == nil {
			return Locale{Name: madeLocale, Path: folder}, nil
		}
	}
	return Locale{Name: chooseLocale(installed, "en")}, err
}

// Odd returns Estonian in Latin-1, where z comes before t, and Turkish in Latin-5, where
// the capital of i is not I. They are found or compiled as for [Foreign]. Failing that, one
// in another character set will do.
func Odd(ctx context.Context, root, avoid string) []Locale {
	names := []string{"et_EE.ISO-8859-1", "tr_TR.ISO-8859-9"}
	installed, archived := list(root)
	slices.Sort(installed) // which puts UTF-8 last
	var found []Locale
	for _, name := range names {
		if i := slices.IndexFunc(installed, func(have string) bool { return strings.HasPrefix(have, name[:len("et_EE")]) }); i >= 0 {
			found = append(found, Locale{Name: installed[i]})
		}
	}
	eightBit := !slices.ContainsFunc(found, func(l Locale) bool { return strings.HasSuffix(l.Name, ".utf8") })
	if root == "" && (len(found) < len(names) || !eightBit) {
		if folder, err := compiled(ctx, archived, avoid, names...); err == nil {
			return []Locale{{names[0], folder}, {names[1], folder}}
		}
	}
	return found
}

// list names the locales below a root, and gives those of them that lie in its archive.
func list(root string) (installed []string, archived []archivedLocale) {
	installed, archived = localeFolders(filepath.Join(root, localeFolder)), readLocaleArchive(filepath.Join(root, localeArchive))
	for _, locale := range archived {
		installed = append(installed, locale.name)
	}
	return installed, archived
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
