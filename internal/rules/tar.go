package rules

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

// tarOptions are what GNU tar needs beside some arguments. Only the bits of the group and of others follow a umask.
func tarOptions(args string) []option {
	options := []option{
		{byOrder, ` --sort=name`, "--sort=name"},
		{byTime, ` --mtime[= ]`, "--mtime=@{epoch}"},
		{byVCS, ` --mtime[= ]`, "--mtime=@{epoch}"},
		{byUser, ` --owner[= ]`, "--owner=0"},
		{byUser, ` --group[= ]`, "--group=0"},
		{byUser, ` --numeric-owner`, "--numeric-owner"},
		{byUmask, ` --mode[= ](?:\S*(?:go|og|a)=|[0-7])`, "--mode=go=rX"},
	}
	if matches(paxFormat, args) {
		options = append(options, option{byTime, `delete=atime`, paxTimes})
	}
	return options
}

const (
	paxFormat = ` (?:--posix|--format[= ](?:pax|posix)|-H ?(?:pax|posix))\b`
	paxTimes  = "--pax-option=exthdr.name=%d/PaxHeaders/%f,delete=atime,delete=ctime"

	pythonTar    = `\btarfile\.(?:open|TarFile)\b|\bmake_archive\(`
	cmakeArchive = `\bARCHIVE_CREATE\b|-E tar\b`
	goTar        = `\btar\.FileInfoHeader\(`
)

func tarRules() []rule {
	gnu := run("tar").packs("tar").tell(tarHint).fix(onCommand(fixedTar))
	bsd := func(hint string, edits ...editor) sign { return run("bsdtar").packs("tar").say(hint).fix(edits...) }
	return []rule{{
		id: "tar-clamp-mtime", causes: list(byVCS, byTime), born: true,
		signs: list(run("tar").with(` --clamp-mtime`).packs("tar").
			say("Remove --clamp-mtime, which keeps the time of each file that is older, as in a clone made before the commit.").
			fix(onCommand(func(_ *site, command edit.Command) {
				if i := slices.IndexFunc(command.Words, func(w edit.Word) bool { return w.Text == "--clamp-mtime" }); i > 0 {
					command.Set(i, "")
				}
			}))),
	}, {
		id: "tar-member-order", causes: list(byOrder, byFilesystem), born: true,
		signs: list(gnu.unless(`--sort=name`), bsd("Give it a sorted list: find DIR | LC_ALL=C sort | bsdtar -n -T - -cf FILE.")),
	}, {
		id: "tar-mtime", causes: list(byTime, byVCS), born: true, signs: list(gnu, bsd(touchHint+".")),
	}, {
		id: "tar-owner", causes: list(byUser), born: true,
		signs: list(gnu, bsd("Pass --uid 0 --gid 0 --numeric-owner to bsdtar.", adding(option{there: `--uid`, words: "--uid 0 --gid 0 --numeric-owner"}))),
	}, {
		id: "tar-mode", causes: list(byUmask), born: true, signs: list(gnu, bsd(chmodHint+".")),
	}, {
		id: "tar-local-mtime", causes: list(byZone),
		signs: list(run("tar").with(` --mtime[= ]\d`).packs("tar").say("Give tar the time as --mtime=@SECONDS, or run it with TZ=UTC.").fix(setting("TZ=UTC"))),
	}, {
		id: "tar-library", causes: list(byTime, byUser, byUmask, byVCS),
		signs: list(
			text(pythonTar+`|\b(?:tar|tf|archive)\w*\.add\(`, python).packs("tar").fix(pythonTarFilter).
				say("Give add() a filter that sets mtime to a fixed time, uid and gid to 0, uname and gname to nothing, and mode to 0o644 or 0o755."),
			text(goTar+`|\bModTime\s*[:=]`, golang).packs("tar").
				say("Give the header a fixed ModTime and a Mode of 0o644 or 0o755, and clear Uid, Gid, Uname and Gname."),
		),
	}, {
		id: "cmake-archive", causes: list(byTime, byUser, byUmask, byOrder),
		signs: list(text(cmakeArchive, cmake).packs("tar", "zip").
			say("CMake cannot leave owners out of an archive: run tar --sort=name --mtime=@{epoch} --owner=0 --group=0 --numeric-owner --mode=go=rX instead.")),
	}}
}

// tarHint names all the options that tar lacks, so that its leaks share one hint.
func tarHint(m *match) string {
	args := spaced(m.tool.Args) + " " + m.tool.Env.Get("TAR_OPTIONS")
	switch words := missing(args, tarOptions(args)); {
	case m.Cause == byOrder && m.before(1, 28):
		return "Give it a sorted list: find DIR | LC_ALL=C sort | tar --no-recursion -T - -cf FILE."
	case words != "":
		return "Pass " + words + " to tar."
	}
	return "Give tar's options fixed values: one of them differs between the builds."
}

func fixedTar(s *site, command edit.Command) {
	if len(command.Words) < 2 || !matches(`^ [a-zA-Z]*[cru]| -[a-zA-Z]*[cru]| --(?:create|append)`, command.Args()) {
		return
	}
	for i, w := range command.Words {
		switch {
		case s.Cause == byUmask && strings.HasPrefix(w.Text, "--mode=") && !matches(`=.*(?:go|og|a)=|=[0-7]`, w.Text):
			command.Set(i, w.Text+",go=rX")
			return
		case strings.HasPrefix(w.Text, "--sort=") && w.Text != "--sort=name" && (s.Cause == byOrder || s.Cause == byFilesystem):
			command.Set(i, "--sort=name")
			return
		}
	}
	// Letters without a dash must come first, and take the words after them.
	after := 0
	if !strings.HasPrefix(command.Words[1].Text, "-") {
		after = min(1+len(strings.Map(func(r rune) rune {
			if strings.ContainsRune("fCTXbHIgKLNV", r) {
				return r
			}
			return -1
		}, command.Words[1].Text)), len(command.Words)-1)
	}
	s.add(command, after, tarOptions(command.Args()))
}

// memberFilter is a function of Python that takes the machine out of a tar header.
func memberFilter(epoch string) []string {
	return list(
		"def reset_member(info):", "\tinfo.mtime = "+epoch, "\tinfo.uid = info.gid = 0", "\tinfo.uname = info.gname = \"\"",
		"\tinfo.mode = info.mode & ~0o077 | (0o055 if info.mode & 0o100 else 0o044)", "\treturn info",
	)
}

func pythonTarFilter(s *site) {
	f := s.file
	opened := f.Find(f.All(), `(\w+) = tarfile\.open\(|\btarfile\.open\(.*\) as (\w+)`)
	if f.Language != python || len(opened) == 0 || f.Has(`\breset_member\b`) {
		return
	}
	s.at = f.All()
	onCall(`\b`+opened[0].Groups[1]+opened[0].Groups[2]+`\.add\(`, func(_ *site, _, arguments edit.Span) {
		if !strings.Contains(f.In(arguments), "filter=") {
			f.AddArgument(arguments, "filter=reset_member")
		}
	})(s)
	s.definePython(f, memberFilter(s.epoch(f))...)
}

// definePython adds a function or a class below the imports and the definition of the time.
func (s *site) definePython(f *edit.File, lines ...string) {
	s.later = append(s.later, func() {
		s.later = append(s.later, func() {
			at := f.Past(`import |from \S+ import |` + epochName + ` = `)
			paragraph(f, at, slices.Concat(list(""), strings.Split(s.styled(strings.Join(lines, "\n")), "\n"), list(""))...)
		})
	})
}
