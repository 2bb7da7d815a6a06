package inplace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/internal/workspace"
	"github.com/sandrepro/sandrepro/internal/workspace/checkout"
	"github.com/sandrepro/sandrepro/internal/workspace/home"
	"github.com/sandrepro/sandrepro/internal/workspace/scratch"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

const (
	// systemPath follows the folder of the caller's other programs in the pinned PATH.
	systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	// prelude puts the pinned folders into the sandbox's private /tmp, the one path
	// that is the same on every host without a mount.
	prelude = `/bin/cp -RP -- "$1" "$2" && shift 2 && exec "$@"`
)

// pinned is a command with every variation fixed.
type pinned struct {
	variations.Setting
	args []string
	dir  string
	// space holds the home and the programs, and is the caller's to close.
	space *scratch.Space
}

func pin(ctx context.Context, options Options, dir string) (pinned, error) {
	request := variations.Request{Host: variations.Inspect(""), Given: options.Values}
	if !request.Host.Mounts {
		request.Given.BuildPath = dir
	}
	values, limits := variations.Pinned(request)
	for _, limit := range limits {
		options.Warn(limit)
	}
	var binds []sandbox.Bind
	if request.Host.Mounts {
		binds = []sandbox.Bind{{From: dir, To: values.BuildPath}}
	}
	space, err := workspace.NewScratch(dir)
	if err != nil {
		return pinned{}, err
	}
	folder := filepath.Join(space.Dir, "pinned")
	surveyed := home.Survey(options.Env, options.Network, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
	path, _ := variations.Env(options.Env).Lookup("PATH")
	_, err = surveyed.Create(ctx, filepath.Join(folder, "home"), home.View{})
	if err := errors.Join(err, relay(path, filepath.Join(folder, "bin"))); err != nil {
		return pinned{}, errors.Join(err, space.Close())
	}
	seen := filepath.Dir(values.Home)
	setting := values.Setting([]string{
		"PATH=" + seen + "/bin:" + systemPath,
		"SOURCE_DATE_EPOCH=" + strconv.FormatInt(values.TimeStart.Unix(), 10),
	})
	setting.Policy.Binds, setting.Policy.Writable = binds, []string{dir}
	setting.Policy.Readable = slices.Concat([]string{folder}, existing(surveyed.Roots()), existing(filepath.SplitList(path)))
	setting.Policy.Files = detachedHead(ctx, dir, values.BuildPath, options.Env)
	args := slices.Concat([]string{"/bin/sh", "-c", prelude, "sandrepro", folder, seen}, options.Command)
	return pinned{setting, args, values.BuildPath, space}, nil
}

// detachedHead hides the branch of the work tree around dir, which the command sees at seen.
func detachedHead(ctx context.Context, dir, seen string, env []string) map[string]string {
	repository := checkout.Find(dir, env)
	if repository == nil {
		return nil
	}
	file, id := repository.HeadFile(), repository.Head(ctx).ID
	if id == "" {
		return nil
	} else if rest, inside := tree.Below(dir, file); inside {
		file = seen + rest
	}
	return map[string]string{file: id + "\n"}
}

func existing(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) || unix.Access(path, unix.X_OK) != nil })
}

// relay fills bin so that the pinned PATH finds the same programs as path does.
// Each is a script and not a link, as some programs find their files by their own path.
func relay(path, bin string) error {
	if err := os.Mkdir(bin, 0o755); err != nil {
		return err
	}
	var earlier []string
	for _, folder := range existing(filepath.SplitList(path)) {
		// ccache's stand-ins look along PATH for their own name, and would find the relay for ever.
		if strings.Contains(folder, "/ccache") {
			continue
		}
		if !slices.Contains(filepath.SplitList(systemPath), filepath.Clean(folder)) {
			entries, _ := os.ReadDir(folder) // A folder that cannot be listed offers nothing.
			for _, entry := range entries {
				has := func(folder string) bool { return isProgram(filepath.Join(folder, entry.Name())) }
				if !has(folder) || slices.ContainsFunc(earlier, has) {
					continue
				}
				script := fmt.Sprintf("#!/bin/sh\nexec %s \"$@\"\n", "'"+strings.ReplaceAll(filepath.Join(folder, entry.Name()), "'", `'\''`)+"'")
				if err := os.WriteFile(filepath.Join(bin, entry.Name()), []byte(script), 0o755); err != nil {
					return err
				}
			}
		}
		earlier = append(earlier, folder)
	}
	return nil
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}
