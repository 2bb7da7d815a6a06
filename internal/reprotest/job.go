package reprotest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/debian"
	"github.com/sandrepro/sandrepro/report"
)

// Job is a command line that has been understood.
type Job struct {
	// Answer, if set, is all that was asked for: print it, and do not run the job.
	Answer string
	// Reports lists the files to write the report to.
	Reports []string
	// Verbose asks for the builds' logs.
	Verbose bool

	args *arguments
	// source is the folder to copy.
	source string
	// sources, if set, restricts what is copied.
	sources patterns
	// script is the build command, for sh. It is empty for Debian's own.
	script string
	// debian marks a Debian source that is built by its own rules, and dsc names its file in source.
	debian bool
	dsc    string
	// artifacts is relative to the tree in which the build runs. It is empty for Debian's packages.
	artifacts   patterns
	experiments []experiment
	// notes tell of flags that have no meaning here.
	notes []string
}

// Parse reads reprotest's command line. Any error is the user's to correct.
func Parse(argv []string) (*Job, error) {
	a, err := parseArguments(argv)
	if err != nil {
		return nil, err
	}
	j := &Job{args: a, Reports: a.reports, Verbose: a.verbosity > 0}
	if a.help {
		j.Answer = usage()
		return j, nil
	}
	if j.notes, err = a.review(); err != nil {
		return nil, err
	}
	if j.experiments, err = a.experiments(); err != nil {
		return nil, err
	}
	if a.printSudoers {
		j.Answer = "# sandrepro never uses sudo, so it needs no rules.\n"
		return j, nil
	}
	if err := j.chooseBuild(); err != nil {
		return nil, err
	}
	if a.dryRun {
		j.Answer = j.describe()
	}
	return j, nil
}

// positionals sorts the first two words into source, command and pattern.
func (a *arguments) positionals() (source, command, pattern string, err error) {
	words := append(slices.Clone(a.positional), "", "")
	first, second := words[0], words[1]
	_, statErr := os.Stat(first)
	switch {
	case a.buildCommand != "" && a.sourceRoot != "":
		return "", "", "", errors.New("both -c and -s are given: give one of the two as the first argument instead")
	case a.buildCommand != "":
		return first, a.buildCommand, second, nil
	case a.sourceRoot != "":
		return a.sourceRoot, first, second, nil
	case first == "":
		return "", "", "", errors.New("there is neither a source nor a build command: give one, or see --help")
	case first == "auto":
		// This is the old form, "auto SOURCE".
		return second, first, "", nil
	case statErr == nil:
		return first, "", second, nil
	}
	if _, err := exec.LookPath(strings.Trim(first, `'"`)); err != nil && !strings.ContainsAny(first, " \t\n;&|<>") {
		return "", "", "", fmt.Errorf("%s is neither a file nor a command: correct its name", first)
	}
	return "", first, second, nil
}

func (j *Job) chooseBuild() error {
	source, command, pattern, err := j.args.positionals()
	if err != nil {
		return err
	}
	j.source = cmp.Or(source, ".")
	info, err := os.Stat(j.source)
	if err != nil {
		return fmt.Errorf("cannot read the source: %w", err)
	}
	var file string
	if !info.IsDir() {
		j.source, file = filepath.Dir(source), filepath.Base(source)
	}
	if j.sources, err = parsePatterns(j.args.sourcePattern); err != nil {
		return err
	} else if _, err := j.sources.within(); err != nil {
		return fmt.Errorf("--source-pattern %q reaches above the source: name that folder as the source", j.args.sourcePattern)
	}
	if j.artifacts, err = parsePatterns(pattern); err != nil {
		return err
	}
	if j.script = command; command == "" || command == "auto" {
		if err := j.choosePreset(file); err != nil {
			return err
		}
	}
	if len(j.artifacts) == 0 && !j.debian {
		return errors.New("there is no artifact pattern: add one that matches what the command builds")
	}
	if j.args.appendCommand != "" {
		j.script += " " + j.args.appendCommand
	}
	return nil
}

// choosePreset finds the command for a source that implies one. The file is "" for a folder.
func (j *Job) choosePreset(file string) (err error) {
	path := filepath.Join(j.source, file)
	switch {
	case debian.IsSource(path):
		j.debian, j.script = true, ""
		// Added words may change which dependencies are needed, and a hook may install
		// them. Then it is for dpkg-buildpackage to look, when its turn comes.
		if j.args.appendCommand != "" || j.args.testbedBuildPre != "" {
			j.script = report.ShellWords(debian.Command())
		}
		if j.dsc = file; file != "" {
			// reprotest unpacks a .dsc in the folder that the patterns are relative to.
			j.artifacts, err = j.artifacts.within()
		}
		return err
	case strings.HasSuffix(file, ".src.rpm"):
		j.script, j.sources = rpmScript(file), append(j.sources, report.ShellWords([]string{file}))
		if len(j.artifacts) == 0 {
			j.artifacts = patterns{"rpmbuild/RPMS/*.rpm"}
		}
		return nil
	case file != "":
		return fmt.Errorf("%s is neither a .dsc nor a .src.rpm: if it is the build command, give it with -c", path)
	}
	return fmt.Errorf("%s has no debian/control, so the build command is not known: give it with -c", path)
}

// rpmScript builds in the working folder, with the macros that make rpm honour the changelog's date.
func rpmScript(file string) string {
	return `rpmbuild --define "_topdir $PWD/rpmbuild" ` + report.ShellWords([]string{
		"--define", "_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm",
		"--define", "source_date_epoch_from_changelog 1",
		"--define", "use_source_date_epoch_as_buildtime 1",
		"--define", "clamp_mtime_to_source_date_epoch 1",
		"--rebuild", "./" + file,
	})
}

// describe is the answer to --dry-run.
func (j *Job) describe() string {
	lines := []string{
		"source: " + filepath.Join(j.source, j.dsc),
		"command: " + cmp.Or(j.script, report.ShellWords(debian.Command())),
		"artifacts: " + cmp.Or(strings.Join(j.artifacts, " "), "the packages in the .changes file"),
	}
	for _, e := range j.experiments {
		lines = append(lines, e.name+" varies: "+strings.Join(e.varied, " "))
	}
	for _, note := range j.notes {
		lines = append(lines, "note: "+note)
	}
	return report.PrintableLines(strings.Join(lines, "\n")) + "\n"
}
