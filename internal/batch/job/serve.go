package job

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sandrepro/sandrepro/check"
	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/internal/config"
	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/internal/fix"
	"github.com/sandrepro/sandrepro/internal/progress"
	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/variations"
)

// Serve is the process that a [Runner] starts. It reads a [Job], and writes the [Outcome] each
// time that more of it is known, so that a verdict outlives the process. Commands print to log.
func Serve(ctx context.Context, in io.Reader, out, log io.Writer) error {
	e := &examination{out: json.NewEncoder(out)}
	if err := json.NewDecoder(in).Decode(&e.Job); err != nil {
		return fmt.Errorf("this command is for \"batch run\" to start: %w", err)
	}
	e.env = variations.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "LANG=C.UTF-8"}
	e.env.SetAll(e.Settings.Env)
	display := progress.New(log, true)
	defer display.Close()
	e.observer = display.Observer()
	e.observer.Failing = func(sofar *report.Report) { _ = e.tell(sofar, "") }
	err := e.run(ctx)
	if err == nil {
		return nil
	}
	failure := build.Explained(ctx, err)
	// While it fails in the same way, there is no new result.
	if e.fingerprint = cmp.Or(e.fingerprint, fmt.Sprintf("%x", sha256.Sum256([]byte(failure.Cause)))); e.fingerprint == e.Previous {
		return e.tell(nil, "")
	}
	return e.tell(Failed(failure), "")
}

type examination struct {
	Job
	env      variations.Env
	observer check.Observer

	out         *json.Encoder
	fingerprint string
}

func (e *examination) tell(r *report.Report, patch string) error {
	if r != nil {
		r = report.Mask(r, slices.Concat(e.env, e.Settings.Mirrors.Lines))
		// A temporary copy's name says little.
		if r.Project == "" || isGit(string(e.Subject)) {
			r.Project = string(e.Subject)
		}
	}
	return e.out.Encode(Outcome{Fingerprint: e.fingerprint, Report: r, Patch: patch})
}

func (e *examination) run(ctx context.Context) error {
	source, err := e.obtain(ctx)
	if err != nil {
		return err
	}
	verifies := filepath.Ext(string(e.Subject)) == ".buildinfo" && e.Subject.IsLocal()
	var request debian.Request
	if !verifies {
		if request, err = e.request(source); err != nil {
			return err
		}
	}
	if err := e.takeFingerprint(ctx, source, request); err != nil {
		return err
	}
	if err := e.tell(nil, ""); err != nil || isSame(e.Previous, e.fingerprint, e.Settings.Limits) {
		return err
	}
	var r *report.Report
	switch mirrors := e.Settings.Mirrors; {
	case verifies:
		return e.tell(debian.Verify(ctx, debian.VerifyOptions{File: source, Mirrors: mirrors.Lines, Suite: mirrors.Suite, Env: e.env, Observer: e.observer}), "")
	case request.IsDebian():
		r = debian.Check(ctx, request, e.observer)
	default:
		r = check.Run(ctx, request.Spec, e.observer)
	}
	if err := e.tell(r, ""); err != nil || !e.Settings.Fix || r.Verdict != report.Unreproducible || ctx.Err() != nil {
		return err
	}
	patch, note := e.patch(fix.Run(ctx, request, e.observer))
	r.Notes = append(r.Notes, note)
	return e.tell(r, patch)
}

// patch returns what may be published of a fix, and a note for the unpatched source's report.
func (e *examination) patch(fixed *fix.Result) (patch, note string) {
	switch left := fixed.Report; {
	case left.Error != nil:
		return "", "there is no patch: " + left.Error.Cause
	case fixed.Patch == "":
		return "", "there is no patch: no edit was proven to remove a leak"
	case report.NewMasker(e.env).Text(fixed.Patch) != fixed.Patch:
		return "", `the patch is withheld, since its lines hold a secret: "sandrepro fix" writes it`
	case left.Verdict != report.Reproducible:
		return fixed.Patch, fmt.Sprintf("the patch removes some of the leaks, and leaves %d", len(left.Findings))
	}
	return fixed.Patch, "with the patch, the build is reproducible"
}

// obtain returns the subject as check takes it.
func (e *examination) obtain(ctx context.Context) (string, error) {
	if e.Snapshot == nil && !isGit(string(e.Subject)) {
		return string(e.Subject), nil
	}
	// The runner removes the temporary folder.
	folder, err := os.MkdirTemp("", "source")
	if err != nil {
		return "", err
	}
	if e.Snapshot != nil {
		return e.unpack(ctx, folder)
	}
	address, revision, _ := strings.Cut(string(e.Subject), "#")
	clone := filepath.Join(folder, "clone")
	steps := [][]string{{"clone", "--quiet", "--", address, clone}}
	if revision != "" {
		steps = append(steps, []string{"-C", clone, "checkout", "--quiet", strings.TrimLeft(revision, "-"), "--"})
	}
	for _, step := range append(steps, []string{"-C", clone, "submodule", "--quiet", "update", "--init", "--recursive"}) {
		if err := (build.Watch{Show: e.observer.Command}).OnHost(ctx, "git", build.Program{Args: append([]string{"git"}, step...)}); err != nil {
			return "", build.Reworded(err, cloneFailure(build.Exited(err), e.Subject))
		}
	}
	return clone, nil
}

// cloneFailure tells a wrong URL from a server that is out of reach, for which git has one status.
func cloneFailure(failure *report.Error, subject Subject) report.Error {
	words := report.Error{Kind: report.ErrorSetup, Cause: "git cannot fetch " + string(subject), Next: "Correct the URL or the revision."}
	for _, sign := range []string{"resolve host", "connect", "timed out", "returned error: 5", "returned error: 429", "early eof"} {
		if failure != nil && strings.Contains(strings.ToLower(strings.Join(failure.Log, " ")), sign) {
			words.Kind, words.Next = report.ErrorMachine, "Try again once the server can be reached."
		}
	}
	return words
}

// request reads the source's own settings, but for those that reach outside the build.
func (e *examination) request(source string) (debian.Request, error) {
	var own config.Config
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.CheckFlags(flags)
	if err := own.Load(flags, "", source); err != nil {
		return debian.Request{}, err
	}
	own.Writable, own.Keep, own.Root, own.Bootstrap, own.Suite = nil, "", "", nil, ""
	own.Skip = append(own.Skip, e.Settings.Skip...)
	request, err := own.Request(source)
	if request.Env = e.env; request.IsDebian() {
		request.Mirrors = &e.Settings.Mirrors
	}
	return request, err
}

func (e *examination) takeFingerprint(ctx context.Context, source string, request debian.Request) error {
	sum := sha256.New()
	settings := e.Settings
	settings.Limits = Limits{}
	fmt.Fprintf(sum, "%+v\n", settings)
	if !debian.IsName(source) {
		if err := describeSource(ctx, sum, source, e.Database); err != nil {
			return err
		}
	}
	switch {
	case request.Mirrors != nil:
		dependencies, err := request.Fingerprint(ctx, e.observer)
		if err != nil {
			return err
		}
		fmt.Fprintln(sum, dependencies)
	// A .buildinfo names the dependencies that mirrors are to give.
	case request.Source != "" || len(settings.Mirrors.Lines) == 0:
		describeHost(sum)
	}
	e.fingerprint = fmt.Sprintf("%x", sum.Sum(nil))
	return nil
}

// underLimits is the fingerprint of a result that a limit cut short. No other depends on the limits.
func underLimits(fingerprint string, limits Limits) string {
	return fmt.Sprint(fingerprint, " ", limits)
}

func isSame(previous, fingerprint string, limits Limits) bool {
	return previous == fingerprint || previous == underLimits(fingerprint, limits)
}
