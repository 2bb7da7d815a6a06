package debian

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/debian/roots"
	"github.com/sandrepro/sandrepro/variations"
)

// namePrefix begins a source that is to be fetched from a mirror.
const namePrefix = "deb:"

// IsName tells whether a source is of the form deb:NAME[=VERSION].
func IsName(source string) bool { return strings.HasPrefix(source, namePrefix) }

// CheckName refuses a deb:NAME[=VERSION] that no source could have.
func CheckName(source string) error {
	_, err := parseName(source)
	return err
}

// parseName returns what follows "deb:" in a source, or "" for one of another kind.
func parseName(source string) (string, error) {
	if !IsName(source) {
		return "", nil
	}
	target := strings.TrimPrefix(source, namePrefix)
	name, version, pinned := strings.Cut(target, "=")
	if !pinned {
		version = "0"
	}
	if _, err := parseRelease(name, version); err != nil {
		return "", fmt.Errorf("%w: write deb:NAME or deb:NAME=VERSION", err)
	}
	return target, nil
}

func checkBootstrap(mirrors []string, suite, root string) error {
	if suite != "" && len(mirrors) == 0 {
		return errors.New("--suite goes with --bootstrap MIRROR: add that")
	}
	if made, _ := os.ReadDir(root); len(mirrors) > 0 && len(made) > 0 {
		return fmt.Errorf("%s is not empty: leave out --bootstrap to build in it, or name a new folder", root)
	}
	return nil
}

func (r Request) secrets() []string {
	return slices.Concat(r.Env, cmp.Or(r.Mirrors, &roots.Mirrors{}).Lines)
}

func (r Request) profiles() []string {
	return strings.Fields(variations.Env(r.Env).Get("DEB_BUILD_PROFILES"))
}

// openArchive also returns the source as apt takes it.
func (r Request) openArchive(ctx context.Context, observer check.Observer) (archive *roots.Archive, target string, err error) {
	if target, err = parseName(r.Source); target == "" && err == nil {
		target, err = filepath.Abs(r.Source)
	}
	if err = cmp.Or(err, requireMounts()); err != nil {
		return nil, "", err
	}
	archive, err = roots.Open(ctx, *cmp.Or(r.Mirrors, &roots.Mirrors{}), target, build.Watch{Show: observer.Command, Secrets: r.secrets()})
	return archive, target, err
}

// provide fetches the source into folder and makes the clean root, where the request asks for them.
func (p *Package) provide(ctx context.Context, request Request, folder string, observer check.Observer) error {
	if !IsName(request.Source) {
		// A damaged source is better told of at once, and in our words.
		if _, err := readSource(request.Source); err != nil || request.Mirrors == nil {
			return err
		}
	}
	archive, target, err := request.openArchive(ctx, observer)
	if err != nil {
		return err
	}
	defer archive.Close()
	if IsName(request.Source) {
		if target, err = archive.Fetch(ctx, target, folder); err != nil {
			return err
		}
		if p.Spec.Source = target; request.Mirrors == nil && request.Root != "" {
			return nil
		}
	}
	changes, err := archive.Resolve(ctx, target, request.profiles())
	if err != nil {
		return err
	}
	if request.Root == "" {
		space, err := archive.NewSpace()
		if err != nil {
			return err
		}
		p.spaces, p.Spec.Root = append(p.spaces, space), filepath.Join(space.Dir, "root")
	}
	if p.Spec.Root, err = filepath.Abs(p.Spec.Root); err != nil {
		return err
	}
	// The caller's PATH and the like speak of another system.
	p.Spec.Env = append([]string{roots.Path, "LANG=C.UTF-8"}, dpkgSettings(request.Env)...)
	return archive.Make(ctx, p.Spec.Root, changes)
}

// Fingerprint returns a text that changes with the packages of the request's clean
// root and, for deb:NAME, with the source. It makes no root and fetches no source.
func (r Request) Fingerprint(ctx context.Context, observer check.Observer) (string, error) {
	archive, target, err := r.openArchive(ctx, observer)
	if err != nil {
		return "", err
	}
	defer archive.Close()
	var files []string
	if IsName(r.Source) {
		if files, err = archive.SourceFiles(ctx, target); err != nil {
			return "", err
		}
	}
	changes, err := archive.Resolve(ctx, target, r.profiles())
	if err != nil {
		return "", err
	}
	root, err := archive.Fingerprint(changes)
	return fmt.Sprint(files, root), err
}
