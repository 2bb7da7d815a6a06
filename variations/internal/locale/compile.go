package locale

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sandrepro/sandrepro/internal/cache"
)

const (
	// localedef is the system's own: one on PATH may write for another glibc.
	localedef = "/usr/bin/localedef"
	// madeLocale is the one that is compiled where none is installed. Its months,
	// weekdays, decimal mark and sorting all differ from C's.
	madeLocale = "fr_FR.UTF-8"
	sources    = "/usr/share/i18n/locales/"
)

// compiled returns a folder for LOCPATH that holds the named locales. With that
// variable set, glibc ignores its archive, so the archive's locales are put there too.
func compiled(ctx context.Context, archived []archivedLocale, avoid string, names ...string) (string, error) {
	source, _, _ := strings.Cut(sources+names[0], ".")
	if _, err := os.Stat(source); err != nil {
		return "", errors.New("no other locale is installed, and none can be made: install the package locales")
	}
	store, err := cache.Folder(avoid)
	if err != nil {
		return "", fmt.Errorf("no other locale is installed, and there is no folder to make one in: %w", err)
	}
	folder := filepath.Join(store, "locales-"+fingerprint(localedef, source, localeArchive))
	ready := func() bool { return slices.Contains(localeFolders(folder), names[0]) }
	if ready() {
		return folder, nil
	}
	// Checks that start together wait for one of them to do the work.
	lock, err := os.Open(store)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX) // Without the lock, work is only repeated.
	if ready() {
		return folder, nil
	}
	if err := compile(ctx, folder, archived, names); err != nil {
		return "", fmt.Errorf("no other locale is installed, and making one failed: %w", err)
	}
	return folder, nil
}

// compile fills a draft and renames it, so that no build loads half a locale.
func compile(ctx context.Context, folder string, archived []archivedLocale, names []string) error {
	draft := folder + ".draft"
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(folder), os.Mkdir(draft, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	// A program tries the spelling that it was given first, for each of a dozen files.
	aliases := map[string]string{Plain: filepath.Join(localeFolder, "C.utf8")}
	for _, name := range names {
		place, charset, _ := strings.Cut(name, ".")
		command := exec.CommandContext(ctx, localedef, "-i", place, "-f", charset, filepath.Join(draft, name))
		command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("localedef: %w: %s", err, bytes.TrimSpace(output))
		}
		aliases[place+"."+strings.ToLower(strings.ReplaceAll(charset, "-", ""))] = name
	}
	if err := unpackLocales(localeArchive, archived, draft); err != nil {
		return err
	}
	for name, target := range aliases {
		if err := os.Symlink(target, filepath.Join(draft, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return os.Rename(draft, folder)
}

// fingerprint changes when one of the files does, as on an upgrade of glibc.
func fingerprint(paths ...string) string {
	hash := sha256.New()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}
