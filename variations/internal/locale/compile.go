package locale

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

const (
	// localedef is the system's own: one on PATH may write for another glibc.
	localedef = "/usr/bin/localedef"
	// madeLocale is the one that is compiled where none is installed. Its months,
	// weekdays, decimal mark and sorting all differ from C's.
	madeLocale = "fr_FR"
)

// compiledLocale returns a folder for LOCPATH that holds madeLocale. With that
// variable set, glibc ignores its archive, so the archive's locales are put there too.
func compiledLocale(ctx context.Context, archived []archivedLocale, avoid string) (string, error) {
	const source = "/usr/share/i18n/locales/" + madeLocale
	if _, err := os.Stat(source); err != nil {
		return "", errors.New("no other locale is installed, and none can be made: install the package locales")
	}
	cache, err := cacheFolder(avoid)
	if err != nil {
		return "", fmt.Errorf("no other locale is installed, and there is no folder to make one in: %w", err)
	}
	folder := filepath.Join(cache, "locales-"+fingerprint(localedef, source, localeArchive))
	ready := func() bool { return slices.Contains(localeFolders(folder), madeLocale+".UTF-8") }
	if ready() {
		return folder, nil
	}
	// Checks that start together wait for one of them to do the work.
	lock, err := os.Open(cache)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX) // Without the lock, work is only repeated.
	if ready() {
		return folder, nil
	}
	if err := compileLocale(ctx, folder, archived); err != nil {
		return "", fmt.Errorf("no other locale is installed, and making one failed: %w", err)
	}
	return folder, nil
}

// compileLocale fills a draft and renames it, so that no build loads half a locale.
func compileLocale(ctx context.Context, folder string, archived []archivedLocale) error {
	draft := folder + ".draft"
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(folder), os.Mkdir(draft, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	command := exec.CommandContext(ctx, localedef, "-i", madeLocale, "-f", "UTF-8", filepath.Join(draft, madeLocale+".UTF-8"))
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("localedef: %w: %s", err, bytes.TrimSpace(output))
	}
	if err := unpackLocales(localeArchive, archived, draft); err != nil {
		return err
	}
	// A program tries the spelling that it was given first, for each of a dozen files.
	for name, target := range map[string]string{madeLocale + ".utf8": madeLocale + ".UTF-8", Plain: filepath.Join("/", localeFolder, "C.utf8")} {
		if err := os.Symlink(target, filepath.Join(draft, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return os.Rename(draft, folder)
}
