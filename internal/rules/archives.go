package rules

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

const (
	touchHint = "First set the files' times with find DIR -exec touch -h -d @{epoch} {} +"
	chmodHint = "First run chmod -R go=rX on what is packed"
	pythonZip = `\bZipFile\(|\bmake_archive\(|\bzipapp\.`
	fixedUUID = "00000000-0000-4000-8000-000000000001"
)

func archiveRules() []rule {
	zip, cpio := run("zip").packs("zip"), run("cpio").with(` -[a-zA-Z]*o| --create`)
	cpioOptions := []option{
		{byChance, `--reproducible|--renumber-inodes`, "--reproducible"},
		{byFilesystem, `--reproducible|--renumber-inodes`, "--reproducible"},
		{byUser, ` -R| --owner`, "-R 0:0"},
	}
	squashOptions := []option{{byTime, ` -mkfs-time`, "-mkfs-time {epoch}"}, {byTime, ` -all-time`, "-all-time {epoch}"}, {byUser, ` -all-root| -force-uid`, "-all-root"}}
	ids := []option{{"", ` -U`, "-U " + fixedUUID}, {"", `hash_seed=`, "-E hash_seed=" + fixedUUID}}
	mkfs := run("mke2fs", "mkfs.ext2", "mkfs.ext3", "mkfs.ext4")
	return []rule{{
		id: "gzip-header", causes: list(byTime, byVCS), born: true, neutral: true,
		signs: list(
			run("gzip", "pigz").unless(` -[a-zA-Z0-9]*[nd]| --no-name`).packs("gzip").say("Use {tool} -n, which stores no name and no time.").fix(adding(option{words: "-n"})),
			text(`\bgzip\.(?:open|compress)\(|\bGzipFile\(|["']w[:|]gz["']|["']gztar["']`, python).unless(`\bmtime=`).packs("gzip").
				say("Compress with gzip.GzipFile(..., mtime=0).").fix(pythonGzip),
		),
	}, {
		id: "zip-mtime", causes: list(byTime, byZone, byVCS), born: true,
		signs: list(zip.fix(onCommand(fixedZip)).tell(func(m *match) string {
			rest := "run zip with TZ=UTC"
			if !m.has(` -[a-zA-Z0-9]*X`) {
				rest += " and -X"
			}
			if m.Cause == byZone {
				return "The format stores local times: " + rest + "."
			}
			return touchHint + ", then " + rest + "."
		})),
	}, {
		id: "zip-owner", causes: list(byUser), born: true,
		signs: list(zip.unless(` -[a-zA-Z0-9]*X`).say("Use zip -X, which stores no owners.").fix(adding(option{words: "-X"}))),
	}, {
		id: "zip-member-order", causes: list(byOrder), born: true,
		signs: list(zip.unless(` -@`).say("Give it a sorted list instead of -r: find DIR | LC_ALL=C sort | zip -@ FILE.").fix(onCommand(sortedZip))),
	}, {
		id: "zip-library", causes: list(byTime, byZone, byUmask, byVCS),
		signs: list(
			text(pythonZip, python).packs("zip").fix(pythonZipMembers).say("Write each member with writestr and a ZipInfo whose date_time and external_attr are fixed."),
			text(`\bzip\.FileInfoHeader\(|\bModified\s*[:=]`, golang).packs("zip").say("Give the header a fixed Modified in UTC, and call SetMode with 0o644 or 0o755."),
			text(`\bnew (?:Zip|Jar)Entry\(`, java).packs("zip").say("Call setTimeLocal on each entry with a fixed time."),
		),
	}, {
		id: "archive-mode", causes: list(byUmask), born: true, hint: chmodHint + ".",
		signs: list(
			zip.fix(preparing("chmod -R go=rX {files}")), cpio.packs("cpio").fix(preparing("chmod -R go=rX {files}")),
			run("mksquashfs").packs("squashfs").fix(preparing("chmod -R go=rX {files}")), run("dpkg-deb").packs("tar"),
		),
	}, {
		id: "ar-header", causes: list(byTime, byUser, byUmask), born: true, neutral: true,
		signs: list(
			run("ar").unless(`^\S+ -?[a-zA-Z]*D`).packs("ar").fix(onCommand(fixedAr), swap(`\bAR_?FLAGS\s*[:+?]?=\s*-?[a-z]*(?P<it>U)`, "D")).tell(func(m *match) string {
				if m.has(`^ -?[a-z]*U`) {
					return "Use ar's D modifier instead of U: it stores no times, owners or modes."
				}
				return "Add ar's D modifier, which stores no times, owners or modes."
			}),
			run("ranlib").unless(` -D`).packs("ar").say("Use ranlib -D.").fix(adding(option{words: "-D"})),
		),
	}, {
		id: "cpio-header", causes: list(byChance, byFilesystem, byUser), born: true,
		hint:  "Leave the folders out of the list, or use cpio 2.14 or later, whose --reproducible also fixes their link counts.",
		signs: list(cpio.packs("cpio").tell(passing(cpioOptions...)).fix(adding(cpioOptions...)), cpio.weak().tell(passing(cpioOptions...)).fix(adding(cpioOptions...))),
	}, {
		id: "cpio-mtime", causes: list(byTime, byVCS), born: true, hint: touchHint + ".",
		// The default format is not unpacked, so its headers are plain bytes.
		signs: list(cpio.packs("cpio").fix(preparing(touchFiles)), cpio.weak().fix(preparing(touchFiles))),
	}, {
		id: "squashfs-header", causes: list(byTime, byUser), born: true,
		signs: list(run("mksquashfs").packs("squashfs").fix(onCommand(func(s *site, command edit.Command) {
			if s.Cause == byTime {
				// It refuses the options for times where the variable is set too.
				exportingEpoch(s)
			} else {
				s.add(command, len(command.Words)-1, squashOptions)
			}
		})).tell(func(m *match) string {
			if m.hasEpoch() {
				return passing(squashOptions[2:]...)(m)
			}
			return passing(squashOptions...)(m)
		})),
	}, {
		id: "mke2fs-identity", causes: list(byChance, byTime), born: true,
		caveat: "every image now has one UUID, so two of them cannot be told apart by it",
		signs: list(mkfs.tell(func(m *match) string {
			if m.Cause == byChance {
				return passing(ids...)(m)
			}
			if m.has(` -d`) && m.before(1, 47, 1) {
				return "Use e2fsprogs 1.47.1 or later with " + epochName + " set: with -d, this version copies each file's ctime, which nothing can set."
			}
			return "Run {tool} with E2FSPROGS_FAKE_TIME={epoch}."
		}).fix(onCommand(func(s *site, command edit.Command) {
			switch {
			case s.Cause == byChance && matches(` -E`, command.Args()):
				// A second -E would take the place of the first.
			case s.Cause == byChance:
				s.add(command, 0, ids)
			default:
				command.Setenv("E2FSPROGS_FAKE_TIME=" + s.expand(command, "{epoch}"))
			}
		}))),
	}, {
		id: "dpkg-deb-header", causes: list(byTime, byUser), born: true,
		signs: list(run("dpkg-deb").packs("ar", "tar").tell(func(m *match) string {
			if m.Cause == byUser {
				return "Pass --root-owner-group to dpkg-deb."
			}
			return obeys("", touchHint+": dpkg-deb only lowers the times that are later than "+epochName+".")(m)
		}).fix(adding(option{byUser, `--root-owner-group`, "--root-owner-group"}), exportingEpoch)),
	}}
}

const touchFiles = "find {files} -exec touch -h -d @{epoch} {} +"

// packed returns the files and folders that an archiver is given, as the statement spells them.
func (s *site) packed(command edit.Command) string {
	operands := func(words []edit.Word) []edit.Word {
		if end := slices.IndexFunc(words, func(w edit.Word) bool { return strings.HasPrefix(w.Text, "-") }); end >= 0 {
			return words[:end]
		}
		return words
	}
	for _, feeder := range s.file.Commands(s.at) {
		if feeder.Pipeline == command.Pipeline && feeder.Program() == "find" {
			return feeder.Join(operands(feeder.Words[1:]))
		}
	}
	first := 1 + slices.IndexFunc(command.Words[1:], func(w edit.Word) bool { return !strings.HasPrefix(w.Text, "-") })
	switch words := operands(command.Words[first:]); {
	case first == 0 || len(words) < 2:
		return ""
	case command.Program() == "zip":
		return command.Join(words[1:])
	default:
		return command.Join(words[:len(words)-1])
	}
}

// preparing runs a step on the files of an archiver before it.
func preparing(step string) editor {
	return onCommand(func(s *site, command edit.Command) { s.prepare(command, step) })
}

func (s *site) prepare(command edit.Command, step string) {
	program, _, _ := strings.Cut(step, " {files}")
	done := strings.Contains(s.file.In(s.at), "-exec touch") && program == "find" || strings.Contains(s.file.In(s.at), program+" ") && program != "find"
	if files := s.packed(command); files != "" && command.HasShell() && !done {
		s.file.Insert(command.Pipeline.Start, strings.ReplaceAll(s.expand(command, step), "{files}", files)+" && ")
	}
}

func fixedZip(s *site, command edit.Command) {
	if s.Cause != byZone {
		s.prepare(command, touchFiles)
		s.add(command, 0, []option{{"", ` -[a-zA-Z0-9]*X`, "-X"}})
	}
	command.Setenv("TZ=UTC")
}

// sortedZip leaves the walk through the folders to find, which follows links as zip does without -y.
func sortedZip(s *site, command edit.Command) {
	files := s.packed(command)
	recursive := slices.IndexFunc(command.Words, func(w edit.Word) bool { return matches(`^-[a-zA-Z0-9]*r[a-zA-Z0-9]*$`, w.Text) })
	if files == "" || recursive < 0 || !command.HasShell() || !strings.HasSuffix(s.file.In(command.Span), " "+files) {
		return
	}
	find := "find -L "
	if matches(` -[a-zA-Z0-9]*y| --symlinks`, command.Args()) {
		find = "find "
	}
	s.file.Insert(command.Start, find+files+" | LC_ALL=C sort | ")
	command.Set(recursive, strings.TrimPrefix(strings.Replace(command.Words[recursive].Text, "r", "", 1)+" -@", "- "))
	s.file.Replace(edit.Span{Start: command.End - len(files) - 1, End: command.End}, "")
}

func fixedAr(_ *site, command edit.Command) {
	if len(command.Words) > 2 && matches(`^-?[a-zA-Z]*[rq][a-zA-Z]*$`, command.Words[1].Text) {
		// u compares times, which D leaves out.
		command.Set(1, strings.NewReplacer("U", "", "u", "").Replace(command.Words[1].Text)+"D")
	}
}

func pythonGzip(s *site) {
	onCall(`\b(?:gzip\.compress|GzipFile)\(`, func(s *site, _, arguments edit.Span) { s.file.AddArgument(arguments, "mtime=0") })(s)
	onCall(`\bgzip\.open\(`, func(s *site, call, arguments edit.Span) {
		if given := s.file.Arguments(arguments); len(given) == 2 && matches(`^["']wb?["']$`, given[1]) {
			s.file.Replace(call, "gzip.GzipFile("+s.file.In(arguments)+", mtime=0)")
		}
	})(s)
	s.swapIn(s.at, `\bwith tarfile\.open\(([^(),]+), ["']w:gz["']\) as`,
		`{import gzip}with gzip.GzipFile(\1, "wb", mtime=0) as compressed, tarfile.open(fileobj=compressed, mode="w") as`)
}

// pythonZipMembers writes each member through a function, since ZipFile.write takes no filter.
func pythonZipMembers(s *site) {
	f := s.file
	opened := f.Find(s.at, `(\w+) = (?:zipfile\.)?ZipFile\(|\bZipFile\(.*\) as (\w+)`)
	if f.Language != python || len(opened) == 0 || f.Has(`\bwrite_member\b`) {
		return
	}
	archive := opened[0].Groups[1] + opened[0].Groups[2]
	writes := f.Find(f.All(), `\b`+archive+`\.write\(`)
	if len(writes) == 0 {
		return
	}
	for _, m := range writes {
		f.Replace(m.Span, "write_member("+archive+", ")
	}
	for _, module := range list("pathlib", "time", "zipfile") {
		s.need(module)
	}
	s.definePython(f,
		"def write_member(archive, filename, arcname=None, compress_type=None):", "\tinfo = zipfile.ZipInfo.from_file(filename, arcname)",
		"\tinfo.date_time = time.gmtime(max("+s.epoch(f)+", 315532800))[:6]  # zip starts in 1980", "\tmode = info.external_attr >> 16",
		"\tmode = mode & ~0o077 | (0o055 if mode & 0o100 else 0o044)", "\tinfo.external_attr = mode << 16 | info.external_attr & 0xFFFF",
		"\tinfo.compress_type = archive.compression if compress_type is None else compress_type",
		"\tdata = b\"\" if info.is_dir() else pathlib.Path(filename).read_bytes()", "\tarchive.writestr(info, data, compresslevel=archive.compresslevel)",
	)
}
