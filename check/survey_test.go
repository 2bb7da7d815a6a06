package check

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sandrepro/sandrepro/diffing"
	"github.com/sandrepro/sandrepro/report"
)

func TestTheSurveyAgreesWithDiffing(t *testing.T) {
	long := bytes.Repeat([]byte("0123456789\n"), 30000)
	altered := slices.Clone(long)
	altered[rand.New(rand.NewPCG(1, 2)).IntN(len(long))]++
	file := func(data []byte, mode os.FileMode) func(string) error {
		return func(path string) error { return os.WriteFile(path, data, mode) }
	}
	kinds := []func(path string) error{
		file(nil, 0o644), file([]byte("a"), 0o644), file([]byte("a"), 0o600), file([]byte("a"), 0o755), file([]byte("b"), 0o644),
		file(long, 0o644), file(altered, 0o644), file(append(long[:len(long)-1:len(long)-1], '!'), 0o644),
		func(path string) error { return os.Symlink("a", path) }, func(path string) error { return os.Symlink("b", path) },
		func(path string) error { return os.Mkdir(path, 0o755) }, func(string) error { return nil },
	}
	for i, first := range kinds {
		for k, second := range kinds {
			roots := [2]string{t.TempDir(), t.TempDir()}
			if err := errors.Join(first(filepath.Join(roots[0], "x")), second(filepath.Join(roots[1], "x"))); err != nil {
				t.Fatal(err)
			}
			want, err := diffing.Compare(t.Context(), roots[0], roots[1], diffing.Options{})
			got, surveyErr := survey(t.Context(), [2]diffing.Tree{{Root: roots[0]}, {Root: roots[1]}}, []string{"x"}, true)
			differs := slices.ContainsFunc(got, func(a report.Artifact) bool { return a.Status.Differs() })
			if err := errors.Join(err, surveyErr); err != nil || differs == want.Equal() {
				t.Errorf("%d against %d: %+v, %v", i, k, got, err)
			}
			if data, err := os.ReadFile(filepath.Join(roots[0], "x")); err == nil && got[0].SHA256 != fmt.Sprintf("%x", sha256.Sum256(data)) {
				t.Errorf("%d against %d: wrong sum in %+v", i, k, got)
			}
		}
	}
}
