package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

const distOptions = "--sort=name --mtime=@{epoch} --owner=0 --group=0 --numeric-owner --mode=go=rX"

func packagingRules() []rule {
	headers := list(byTime, byUser, byUmask, byOrder, byVCS)
	frontends := run("setup.py", "build", "pyproject-build", "pip", "pip3", "_in_process.py").driving()
	bytecode := run("python").unless(`compileall|py_compile`).into(`\.pyc$`)
	gem := run("gem").with(` build\b`).packs("tar", "gzip")
	images := run("buildah", "podman")
	return []rule{{
		id: "automake-dist", causes: headers, born: true, workaround: true,
		signs: list(run("tar").with(`^ (?:--format=\w+ )?-?cho?f - `).only(underMake).fix(fixedDist).tell(func(m *match) string {
			// The hint goes into Makefile.am, whichever line was blamed.
			m.line.language = mk
			if set := m.tool.Env.Get("TAR_OPTIONS"); set != "" {
				return "Add " + missing(" "+set, tarOptions("")) + " to TAR_OPTIONS."
			}
			return "Add to Makefile.am: export TAR_OPTIONS = " + distOptions
		})),
	}, {
		id: "automake-dist-configured", causes: list(byPath, byHome, byExecPath, byShell),
		obstacle: "the cure takes a file out of the archive",
		hint:     "The archive holds a file that configure wrote: name the files in EXTRA_DIST instead of their folder, or remove that one in dist-hook.",
		signs:    list(run("make").with(` dist\S*(?: |$)`).driving().into(`/(?:Makefile|config\.(?:status|log))$`), text(`^EXTRA_DIST\b`, mk).into(`/Makefile$`)),
	}, {
		id: "setuptools-sdist", causes: headers, born: true, workaround: true,
		hint:  "setuptools cannot be told the times and owners of an sdist: unpack it, and pack it again with tar " + distOptions + " and gzip -n.",
		signs: list(frontends.into(`\.tar\.gz$`).fix(repackedSdist, ownSdist)),
	}, {
		id: "setuptools-wheel", causes: list(byTime, byZone, byVCS, byUmask), born: true,
		signs: list(frontends.into(`\.whl$`).tell(func(m *match) string {
			if m.Cause == byUmask {
				return "Build with umask 022, from an sdist or after chmod -R go=rX on the source."
			}
			return obeys("", "Update the wheel package: it obeys "+epochName+" from 0.27 on.")(m)
		}).fix(func(s *site) {
			if s.Cause != byUmask {
				exportingEpoch(s)
			}
		}, fixedWheel)),
	}, {
		id: "python-bytecode", causes: list(byTime, byPath, byVCS), born: true,
		signs: list(
			run("compileall", "py_compile").tell(bytecodeHint).fix(exportingEpoch),
			text(`\bpy_compile\.compile\(|\bcompileall\b`, python, sh, mk).into(`\.pyc$`).tell(bytecodeHint).fix(exportingEpoch),
		),
	}, {
		id: "python-import-cache", causes: list(byTime, byPath, byVCS, byUmask), born: true, obstacle: "the cure takes files out of the output",
		hint:  "Python cached the modules that it imported: run it with -B, or with PYTHONDONTWRITEBYTECODE=1.",
		signs: list(bytecode),
	}, {
		id: "gem-date", causes: list(byTime), born: true,
		signs: list(gem.tell(obeys("", "Update RubyGems: it obeys "+epochName+" from 3.0 on.")).fix(exportingEpoch, datedGem)),
	}, {
		id: "gem-mode", causes: list(byUmask), born: true, hint: chmodHint + ".", obstacle: "gem packs the modes of the source's own files, and has no option for them",
		signs: list(gem),
	}, {
		id: "rpm-header", causes: list(byTime, byHost), born: true,
		signs: list(run("rpmbuild").packs("rpm", "cpio").fix(onCommand(func(s *site, command edit.Command) {
			if s.add(command, 0, rpmOptions(false)); s.Cause == byTime {
				exportingEpoch(s)
			}
		})).tell(func(m *match) string {
			hint := passing(rpmOptions(!m.before(4, 20) && m.installed() != nil && m.installed().Version != "")...)(m)
			if !m.hasEpoch() {
				return strings.TrimSpace("{export}. " + hint)
			}
			return hint
		})),
	}, {
		id: "buildah-timestamp", causes: list(byTime, byVCS), born: true, hint: "Pass --timestamp {epoch} to {tool} build.",
		signs: list(images.unless(`--timestamp\b`).fix(onCommand(func(s *site, command edit.Command) {
			if i := slices.IndexFunc(command.Words, func(w edit.Word) bool { return matches(`^(?:build|bud|commit)$`, w.Text) }); i > 0 {
				s.add(command, i, list(option{there: `--timestamp\b`, words: "--timestamp {epoch}"}))
			}
		}))),
	}, {
		id: "buildah-archive", causes: headers, born: true, obstacle: "the cure changes the output's format",
		hint:  "{tool} puts the clock into an oci-archive, whatever --timestamp says: write a docker-archive, or an oci folder.",
		signs: list(images.with(`\boci-archive:`).only(func(m *match) bool { return len(m.Inside) == 1 })),
	}, {
		id: "r-built-timestamp", causes: list(byTime), born: true, workaround: true, hint: `Pass --built-timestamp="2000-01-01 00:00:00 UTC" to R CMD INSTALL.`,
		signs: list(run("R", "INSTALL", "Rcmd").with(`INSTALL|install_packages`).unless(`--built-timestamp`).driving().fix(onCommand(func(s *site, command edit.Command) {
			if i := slices.IndexFunc(command.Words, func(w edit.Word) bool { return w.Text == "INSTALL" }); i > 0 && command.HasShell() {
				command.Add(i, `--built-timestamp='`+s.date("2006-01-02 15:04:05")+` UTC'`)
			}
		}))),
	}, {
		id: "r-library-path", causes: list(byPath, byChance), born: true, obstacle: "R has no option for it",
		hint:  "R stores the folder that it installs into: give R CMD INSTALL --no-staged-install, and -l with the same absolute path on every machine.",
		signs: list(run("R", "INSTALL", "Rcmd").driving().into(`\.rd[bx]$`)),
	}}
}

func rpmOptions(recent bool) []option {
	clamp := `--define 'clamp_mtime_to_source_date_epoch 1'`
	if recent {
		clamp = `--define 'build_mtime_policy clamp_to_source_date_epoch'`
	}
	return []option{
		{byTime, `use_source_date_epoch_as_buildtime`, `--define 'use_source_date_epoch_as_buildtime 1'`},
		{byTime, `clamp_`, clamp},
		{byHost, `_buildhost`, `--define '_buildhost localhost'`},
	}
}

func bytecodeHint(m *match) string {
	if m.Cause == byPath {
		return "Give compileall the folder in which the files will be installed, with -d."
	}
	return obeys("", "Pass -f --invalidation-mode checked-hash to compileall.")(m)
}

// datedGem sets the variable in the gemspec, but not for Bundler, which loads that file into applications.
func datedGem(s *site) {
	for _, arg := range s.tool.Args {
		f := s.tree.Open(arg)
		if f == nil || path.Ext(arg) != ".gemspec" || f.Has(`^ENV\[.`+epochName) {
			continue
		}
		if m := f.Find(f.All(), `\bGem::Specification\.new\b`); len(m) > 0 {
			s.file, s.at = f, f.Statement(m[0].Start)
			paragraph(f, s.at.Start, s.fill(`ENV["`+epochName+`"] = {epoch}.to_s if File.basename($PROGRAM_NAME) == "gem" # for the times in the archive`, nil))
		}
	}
}

func underMake(m *match) bool {
	return slices.ContainsFunc(m.Ancestors, func(p Process) bool { return p.name() == "make" || p.name() == "gmake" })
}

func fixedDist(s *site) {
	f := s.first("Makefile.am")
	if f == nil || f.Has(`\bTAR_OPTIONS\b`) {
		return
	}
	lines := list("# Keep the machine, its user and the clock out of what \"make dist\" packs.")
	if !definesEpoch(f) {
		lines = append(lines, s.gnuEpoch())
	}
	paragraph(f, len(f.Text), append(lines, "export TAR_OPTIONS = "+strings.ReplaceAll(distOptions, "{epoch}", "$("+epochName+")"))...)
}

// repackedSdist adds a step to the script that builds the archive.
func repackedSdist(s *site) {
	f := s.file
	if f.Language != sh || strings.Contains(f.Text, "for sdist in") || !matches(`\b(?:build|sdist)\b`, f.In(s.at)) || !strings.HasSuffix(s.Artifact, ".tar.gz") {
		return
	}
	epoch := s.epoch(f)
	if m := f.FindText(s.at, `\b`+epochName+`=(\d+) `); len(m) > 0 {
		// The variable is set for that command alone.
		epoch = m[0].Groups[1]
	}
	f.After(s.at,
		"# setuptools stores the builder's clock and user in an sdist.", "for sdist in "+path.Join(path.Dir(s.Artifact), "*.tar.gz")+"; do",
		"\tunpacked=$(mktemp -d)", "\ttar -xzf \"$sdist\" -C \"$unpacked\"",
		"\ttar "+strings.ReplaceAll(distOptions, "--mtime=@{epoch}", `--mtime="@`+epoch+`"`)+` \`,
		"\t\t-C \"$unpacked\" -cf - \"$(basename \"$sdist\" .tar.gz)\" | gzip -n > \"$sdist\"", "\trm -rf \"$unpacked\"", "done",
	)
}

// setupCall returns setup.py, and the statement in it that calls setup.
func (s *site) setupCall() (*edit.File, []edit.Match) {
	f := s.first("setup.py")
	if f == nil {
		return nil, nil
	}
	s.file = f
	found := f.Find(f.All(), `(?m)^(?:setuptools\.)?setup\(`)
	if len(found) > 0 {
		s.at = f.Statement(found[0].Start)
	}
	return f, found
}

// ownSdist lets setup.py write the archive, with Python's own library.
func ownSdist(s *site) {
	f, call := s.setupCall()
	if len(call) == 0 || f.Has(`\bcmdclass\b`) {
		return
	}
	_, arguments, ok := f.Call(call[0].Span)
	if !ok {
		return
	}
	f.AddArgument(arguments, s.styled(`cmdclass={"sdist": ReproducibleSdist}`))
	lines := append(memberFilter(s.epoch(f)), "", "",
		"class ReproducibleSdist(sdist):", "\t\"\"\"Keeps the builder's clock, user and umask out of the archive.\"\"\"", "",
		"\tdef make_archive(self, base_name, format, root_dir=None, base_dir=None, **kwargs):", "\t\tif format != \"gztar\":",
		"\t\t\treturn sdist.make_archive(self, base_name, format, root_dir, base_dir, **kwargs)",
		"\t\tself.mkpath(os.path.dirname(base_name))", "\t\twith gzip.GzipFile(base_name + \".tar.gz\", \"wb\", mtime=0) as compressed:",
		"\t\t\twith tarfile.open(fileobj=compressed, mode=\"w\") as archive:", "\t\t\t\tarchive.add(base_dir, filter=reset_member)",
		"\t\treturn base_name + \".tar.gz\"", "", "")
	f.AddLines(s.at.Start, "", append(list(""), lines...)...)
	s.need("gzip")
	s.need("tarfile")
	// The command comes from wherever setup does, which may be a choice of two.
	imports := f.FindText(f.All(), `(?m)^[ \t]*(?:from (setuptools|distutils)(?:\.core)? import .*\bsetup\b|import (setuptools)\b)`)
	for _, m := range imports {
		f.After(f.Statement(m.Start), "from "+m.Groups[1]+m.Groups[2]+".command.sdist import sdist")
	}
}

// fixedWheel sets up, in setup.py, what the wheel package takes from its surroundings.
func fixedWheel(s *site) {
	f, call := s.setupCall()
	switch {
	case len(call) == 0:
	case s.Cause == byUmask && !f.Has(`\bos\.umask\(`):
		s.need("os")
		f.Before(s.at, "os.umask(0o022)")
	case s.Cause != byUmask && !f.Has(`os\.environ\[.`+epochName):
		f.Before(s.at, s.styled(`os.environ["`+epochName+`"] = str(`)+s.epoch(f)+")  # for the times in a wheel")
	}
}
