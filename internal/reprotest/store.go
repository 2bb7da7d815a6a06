package reprotest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/tree"
	"github.com/sandrepro/sandrepro/report"
)

const (
	controlName = "control"
	// sourceRoot stands for the source in a build's folder, so that what was written beside it has a place too.
	sourceRoot = "source-root"
)

// store is the --store-dir. Without one, it only takes the checksums.
type store struct {
	dir string
	// suffix ends the name of an experiment's report.
	suffix string
	// fromDsc tells that the source root is the folder above the tree.
	fromDsc bool
	sums    strings.Builder
}

func (j *Job) openStore() (*store, error) {
	s := &store{dir: j.args.storeDir, suffix: ".diffoscope.out", fromDsc: j.dsc != ""}
	if j.args.noDiffoscope {
		s.suffix = ".diff"
	}
	if s.dir == "" {
		return s, nil
	}
	if entries, _ := os.ReadDir(s.dir); len(entries) > 0 {
		return nil, fmt.Errorf("the store folder %s is not empty: name a new one", s.dir)
	}
	err := os.MkdirAll(s.dir, 0o777)
	if err == nil {
		err = unix.Access(s.dir, unix.W_OK)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the store folder %s (%w): name another", s.dir, err)
	}
	return s, nil
}

// controlOf names the folder of the build that an experiment is set against. Each has its own.
func controlOf(experiment string) string {
	return strings.TrimSuffix(strings.Replace(experiment, "experiment", controlName, 1), "-1")
}

// keeper returns a [check.Hooks.Built] for an experiment.
func (s *store) keeper(experiment string) func(*check.Setup, []string) error {
	return func(b *check.Setup, artifacts []string) error {
		name := experiment
		if len(b.Second) == 0 {
			name = controlOf(experiment)
		}
		folder := filepath.Join(s.dir, name, sourceRoot)
		for _, artifact := range artifacts {
			file := filepath.Join(b.Tree, artifact)
			if s.fromDsc {
				artifact = strings.TrimPrefix(artifact, "../")
			}
			if name == controlName {
				if err := s.addSum(file, artifact); err != nil {
					return err
				}
			}
			if s.dir == "" {
				continue
			}
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return err
			}
			if err := tree.CopyFile(file, filepath.Join(folder, artifact)); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *store) addSum(path, name string) error {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return err
	}
	sum, err := tree.Digest(path)
	// sha256sum marks a line whose name it had to escape.
	escaped := strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
	if escaped != name {
		s.sums.WriteByte('\\')
	}
	fmt.Fprintf(&s.sums, "%s  ./%s\n", sum, escaped)
	return err
}

// record stores an experiment's report. As with reprotest, that file is empty and
// the folder a link to the control's where nothing differs.
func (s *store) record(experiment string, r *report.Report) error {
	if s.dir == "" {
		return nil
	}
	var text strings.Builder
	folder := filepath.Join(s.dir, experiment)
	if r.Verdict != report.Reproducible {
		if err := report.Text(&text, r, false); err != nil {
			return err
		}
	} else {
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
		if err := os.Symlink(controlOf(experiment), folder); err != nil {
			return err
		}
	}
	return os.WriteFile(folder+s.suffix, []byte(text.String()), 0o666)
}

// seal writes and returns the checksums of the control build's artifacts.
func (s *store) seal() (string, error) {
	if s.dir == "" {
		return s.sums.String(), nil
	}
	return s.sums.String(), os.WriteFile(filepath.Join(s.dir, "SHA256SUMS"), []byte(s.sums.String()), 0o666)
}
