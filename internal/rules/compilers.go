package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

const (
	debugOption = `-g(?:[1-3]|gdb\d?|dwarf[\w-]*)?`
	runPath     = `-(?:rpath[,= ]+(?:-Wl,)?|Wl,-R,?)`
)

func compilerRules() []rule {
	cc := run("cc", "c++", "gcc", "g++", "clang", "clang++", "gfortran")
	mapping := list[editor](mapAtOption, mapInBuildSystem, adding(option{there: `-prefix-map`, words: "-ffile-prefix-map={here}=."}))
	native := `-m(?:arch|tune|cpu)=native|target-cpu=native|-xHost`
	return []rule{{
		id: "cmake-build-rpath", causes: list(byPath), born: true, workaround: true,
		signs: list(run("cmake", "ninja", "make", "cc", "c++", "gcc", "g++", "clang", "clang++").driving().only(func(m *match) bool {
			linker := slices.ContainsFunc(append(list(m.Process), m.Ancestors...), func(p Process) bool {
				return matches(`CMakeFiles/.*`+runPath+`/|`+runPath+`/.*CMakeFiles/`, spaced(p.Args))
			})
			// CMake writes the path into the linker's arguments, so either of the two may be blamed.
			byCMake := m.Process.name() == "cmake" && slices.Contains(m.Inside, ".dynstr") || linker
			return byCMake && !m.inDebugInfo() && !matches(`(?i)rpath`, m.line.text)
		}).say("Set CMAKE_BUILD_RPATH_USE_ORIGIN to ON (CMake 3.14 or later), which makes the run path of the build tree relative.").fix(func(s *site) {
			s.afterProject("CMakeLists.txt", "RPATH_USE_ORIGIN", func(*edit.File) []string {
				return list("# Keep the build folder out of the run path.", "set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)")
			})
		})),
	}, {
		id: "linker-rpath", causes: list(byPath), hint: "Make the run path relative to the program, as in -Wl,-rpath,'$ORIGIN/../lib'.",
		signs: list(text(runPath+`["']?`+workingFolder, mk, sh).fix(relativeRunPath)),
	}, {
		id: "cc-debug-path", causes: list(byPath), born: true,
		signs: list(
			run(append(cc.programs, "as", "nasm")...).with(` `+debugOption+`(?: |$)`).leaks(clues.FieldDebugInfo).tell(prefixMapHint).fix(mapping...).
				setBy(`(?:^|[\s"'=(])`+debugOption+`(?:[\s"')]|$)|\b(?:Debug|RelWithDebInfo)\b|buildtype=debug|\bdebug=true`),
			text(`(?:^|[\s"'=(])`+debugOption+`(?:[\s"')]|$)`, mk, sh).unless(`-prefix-map`).weak().leaks(clues.FieldDebugInfo).tell(prefixMapHint).fix(mapAtOption),
		),
	}, {
		id: "c-file-macro", causes: list(byPath),
		signs: list(
			text(`__FILE__|\bassert\s*\(`, c).whenCompiled().weak().leaks(pathFields()...).shaped(`\.(?:c|cc|cpp|cxx|h|hpp)\b`).tell(prefixMapHint).fix(mapInBuildSystem),
			cc.with(` /\S+\.(?:c|cc|cpp|cxx)\b`).unless(`-f(?:file|macro)-prefix-map`).weak().leaks(pathFields()...).tell(prefixMapHint).fix(mapping...),
		),
	}, {
		id: "cc-native", causes: list(byCPUModel), caveat: "the program now runs on every machine, and may be slower on this one",
		hint: "Remove the option that says native, or name a fixed baseline such as -march=x86-64-v2 or -march=armv8-a.",
		signs: list(
			text(native).fix(withoutNative),
			run(append(cc.programs, "rustc")...).with(native).setBy(native).fix(withoutNative),
		),
	}, {
		id: "cc-random-seed", causes: list(byChance), born: true, hint: "Pass -frandom-seed= with each object's name to the compiler, as in -frandom-seed=$@.",
		signs: list(cc.with(` -flto| --coverage| -fprofile-arcs`).setBy(`-flto|--coverage|-fprofile-arcs`).unless(`-frandom-seed`).weak().fix(func(s *site) {
			if found := s.file.Find(s.at, `-flto\S*|--coverage|-fprofile-arcs`); s.file.Language == mk && len(found) > 0 {
				s.file.Insert(found[0].End, " -frandom-seed=$@")
			}
		}, onCommand(func(_ *site, command edit.Command) {
			if i := slices.Index(strings.Fields(command.Args()), "-o"); i >= 0 && i+2 < len(command.Words) && !strings.Contains(command.Words[i+2].Text, "$") {
				command.Add(0, "-frandom-seed="+command.Join(command.Words[i+2:i+3]))
			}
		}))),
	}, {
		id: "cc-profile", causes: list(byChance, byASLR, byScheduling, byTime), obstacle: "only its authors can say how the training run may be made to repeat itself",
		hint:  "Make the training run do the same each time, with no temporary names, threads or timings, or keep its profile with the source.",
		signs: list(cc.with(` -fprofile-use`)),
	}, {
		id: "pe-timestamp", causes: list(byTime), born: true,
		signs: list(run(append(cc.programs, "ld")...).unless(`--no-insert-timestamp`).packs("pe").only(func(m *match) bool { return m.Format == "pe" || matches(`\.(?:exe|dll|efi)$`, m.Artifact) }).
			tell(obeys(", or link with -Wl,--no-insert-timestamp", "Link with -Wl,--no-insert-timestamp.")).fix(exportingEpoch)),
	}, {
		id: "go-trimpath", causes: list(byPath, byHome), born: true, hint: "Build with go build -trimpath.",
		signs: list(run("go").with(`^ (?:build|install)\b`).unless(`-trimpath`).fix(onCommand(func(_ *site, command edit.Command) { command.Add(1, "-trimpath") }))),
	}, {
		id: "rustc-path", causes: list(byPath, byHome), born: true,
		signs: list(
			run("rustc").with(`\.rs\b`).setBy(`^\s*debug\s*=\s*(?:true|[12])`).tell(remapHint).fix(remapRust),
			run("cargo").with(`^ (?:build|install|rustc)\b`).tell(remapHint).fix(remapRust),
		),
	}, {
		id: "ocaml-path", causes: list(byPath), born: true, hint: `Export BUILD_PATH_PREFIX_MAP=.={here} in the build.`,
		signs: list(run("ocamlc", "ocamlopt", "ocamlc.opt", "ocamlopt.opt", "ocamlc.byte", "ocamlopt.byte").driving().
			only(func(m *match) bool { return m.tool.Env.Get("BUILD_PATH_PREFIX_MAP") == "" }).fix(exporting("BUILD_PATH_PREFIX_MAP", ".={here}"))),
	}}
}

func prefixMapHint(m *match) string {
	switch {
	case m.has(`-ffile-prefix-map|-fdebug-prefix-map`) && m.inDebugInfo():
		return "The prefix map that the compiler has does not cover this path: map the top of the source and the folder of the objects too."
	case m.buildLanguage() == cmake:
		return `Add add_compile_options("-ffile-prefix-map=${CMAKE_SOURCE_DIR}=." "-ffile-prefix-map=${CMAKE_BINARY_DIR}=.") after project().`
	case m.buildLanguage() == meson:
		return "Add add_project_arguments('-ffile-prefix-map=' + meson.current_source_dir() + '=.', " +
			"'-ffile-prefix-map=' + meson.current_build_dir() + '=.', language: '" + m.mesonLanguage() + "') after project()."
	case m.tool.name() == "as":
		return "Pass --debug-prefix-map {here}=. to as."
	case m.tool.name() == "nasm":
		return "Pass --reproducible to nasm, and name the source by a relative path."
	case m.tool.name() == "gcc" && m.before(8), m.tool.name() == "clang" && m.before(10):
		return "Add -fdebug-prefix-map={here}=. to the compiler's flags."
	}
	return "Add -ffile-prefix-map={here}=. to the compiler's flags."
}

// mapAtOption puts the map beside the option that asks for debug information.
func mapAtOption(s *site) {
	found := s.file.FindText(s.at, `(?:^|[\s"'=(])(?P<it>`+debugOption+`(?: +`+debugOption+`)*)(?:[\s"')]|$)`)
	if len(found) == 0 || s.file.Language != mk && s.file.Language != sh || strings.Contains(s.file.In(s.at), "-prefix-map") {
		return
	}
	before := s.file.Text[s.at.Start:found[0].Start]
	inString := strings.Count(before, `"`)%2 == 1
	flag := "-ffile-prefix-map=" + s.here(!inString) + "=."
	switch {
	case s.file.Language == sh && !inString:
		flag = `"` + flag + `"`
	case s.file.Language == mk && (inString || strings.Count(before, `'`)%2 == 1):
		flag = "-ffile-prefix-map=$(firstword $(CURDIR))=."
	}
	s.file.Insert(found[0].End, " "+flag)
}

// mapInBuildSystem is for builds in which no line asks for debug information.
func mapInBuildSystem(s *site) {
	const remark = "Keep the build folder out of what is compiled."
	language := s.mesonLanguage()
	switch f := s.buildSystem(); {
	case f == nil || f.Has(`-prefix-map`):
	case f.Language == cmake:
		s.afterProject(f.Path, "-prefix-map", func(*edit.File) []string {
			return list("# "+remark, "if(NOT MSVC)", "\tadd_compile_options(\"-ffile-prefix-map=${CMAKE_SOURCE_DIR}=.\" \"-ffile-prefix-map=${CMAKE_BINARY_DIR}=.\")", "endif()")
		})
	case f.Language == meson:
		s.afterProject(f.Path, "-prefix-map", func(*edit.File) []string {
			return list("# "+remark, "add_project_arguments(meson.get_compiler('"+language+"').get_supported_arguments(",
				"\t'-ffile-prefix-map=' + meson.current_source_dir() + '=.',", "\t'-ffile-prefix-map=' + meson.current_build_dir() + '=.',", "), language: '"+language+"')")
		})
	case isAutoconf(f):
		macro, flags, gnu := "AC_PROG_CC", "CFLAGS", "GCC"
		if language == "cpp" {
			macro, flags, gnu = "AC_PROG_CXX", "CXXFLAGS", "GXX"
		}
		if m := f.FindText(f.All(), `(?m)^`+macro+`(?:_C99|_STDC)?\s*$`); len(m) > 0 {
			f.After(f.Statement(m[0].Start), "dnl "+remark, `AS_CASE([$`+gnu+`:$PWD], [*" "*], [], [yes:*], [`+flags+`="$`+flags+` -ffile-prefix-map=$PWD=."])`)
		}
	default:
		if m := f.FindText(f.All(), `(?m)^C(?:XX|PP)?FLAGS\s*[:+?]?=`); len(m) > 0 {
			f.Insert(f.Statement(m[0].Start).End, " -ffile-prefix-map="+makeFolder(f)+"=.")
		}
	}
}

func (m *match) mesonLanguage() string {
	if matches(`\+\+|cc1plus`, m.tool.name()) {
		return "cpp"
	}
	return "c"
}

// buildSystem returns the project's main build file, of the kind that ran the tool.
func (s *site) buildSystem() *edit.File {
	switch s.buildLanguage() {
	case cmake:
		return s.first("CMakeLists.txt")
	case meson:
		return s.first("meson.build")
	default:
		return s.first("configure.ac", "configure.in", "GNUmakefile", "Makefile")
	}
}

// afterProject adds a paragraph below project() in a file of CMake or Meson, unless the file has a word.
func (s *site) afterProject(name, word string, lines func(*edit.File) []string) {
	f := s.tree.Open(name)
	if f == nil || strings.Contains(f.Text, word) {
		return
	}
	if m := f.FindText(f.All(), `(?mi)^project\s*\(`); len(m) > 0 {
		paragraph(f, f.Line(f.LineAt(f.Statement(m[0].Start).End)+1).Start, lines(f)...)
	}
}

func relativeRunPath(s *site) {
	for _, m := range s.file.FindText(s.at, runPath+`(?P<it>"?(?:`+workingFolder+`)((?:/[\w.+-]+)*)"?)(?:[\s"']|$)`) {
		// The folder is taken to be named from the top of the source, as the artifact is.
		up := strings.Repeat("../", strings.Count(s.Artifact, "/"))
		target := path.Join(path.Dir(s.file.Path), m.Groups[2])
		relative := path.Join(up, target)
		if rest, ok := strings.CutPrefix(target+"/", path.Dir(s.Artifact)+"/"); ok {
			relative = path.Clean(rest)
		}
		s.file.Replace(m.Span, s.dollars("'"+strings.TrimSuffix("$ORIGIN/"+relative, "/.")+"'"))
	}
}

func withoutNative(s *site) {
	const flag = `(?:-m(?:arch|tune|cpu)=native|-C ?target-cpu=native|-xHost)`
	if matches(`^\s*\w+\s*\+=\s*`+flag+`\s*$`, s.file.In(s.at)) {
		s.file.Replace(edit.Span{Start: s.at.Start, End: s.file.Line(s.file.LineAt(s.at.End) + 1).Start}, "")
		return
	}
	for _, m := range s.file.FindText(s.at, `'`+flag+`',? ?|"`+flag+`", ?| ?`+flag) {
		s.file.Replace(m.Span, "")
	}
}

func remapped(cause, here string) string {
	if cause == byHome {
		return "--remap-path-prefix=$HOME=~"
	}
	return "--remap-path-prefix=" + here + "=."
}

func remapHint(m *match) string {
	if m.Cause == byPath && m.Process.Dir != "" && m.has(`--remap-path-prefix[= ]`+regexp.QuoteMeta(m.Process.Dir)+`=`) {
		return `Leave env!("CARGO_MANIFEST_DIR") and env!("OUT_DIR") out of the program: no remapping reaches them.`
	}
	return "Pass " + remapped(m.Cause, "{here}") + " to rustc (for cargo, in RUSTFLAGS)."
}

func remapRust(s *site) {
	flag := s.dollars(remapped(s.Cause, "$PWD"))
	for _, command := range s.file.Commands(s.at) {
		switch program := command.Program(); {
		case !command.HasShell() || strings.Contains(s.file.In(command.Span), flag) || strings.Contains(s.file.In(command.Span), s.dollars(unsplit("PWD"))):
		case program == "rustc":
			command.Add(0, command.Quote(flag))
		case program == "cargo":
			// The later map wins, and the source may lie in the home.
			command.Setenv(s.dollars(`RUSTFLAGS="${RUSTFLAGS-} ` + strings.Replace(remapped(byHome, ""), "$HOME", unsplit("HOME"), 1) + " " + remapped(byPath, unsplit("PWD")) + `"`))
		}
	}
}
