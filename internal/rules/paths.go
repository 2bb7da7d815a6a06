package rules

import (
	"strings"
)

// workingFolder matches how a shell or make names the folder that it runs in.
const workingFolder = `(?:\$?\$[({](?:CURDIR|PWD|shell pwd|pwd)[)}]|\$?\$PWD\b|\x60pwd\x60)`

func pathFields() []string { return list("path", "parent", "name") }

func pathRules() []rule {
	// A path is mostly used to find files, and seldom to be written down.
	path := func(s sign) sign { return s.unless(`-prefix-map|--remap-path-prefix|\bln -`).leaks(pathFields()...) }
	relative := func(s *site) {
		// A dot would make these search wherever the program is started, or point at nothing.
		if !matches(`rpath|-Wl,-R|\bln\b|PATH=`, s.file.In(s.at)) || matches(`\w_PATH=`, s.file.In(s.at)) && !matches(`LIBRARY_PATH`, s.file.In(s.at)) {
			s.swapIn(s.at, workingFolder, ".", `\$[({](?:abspath|realpath) ([^$(){}]*)[)}]`, `\1`, `([$@][({]?)abs_(\w*dir)\b`, `\1\2`)
		}
	}
	const flags = `(?:CMAKE_)?(?:C|CXX|CPP|LD)_?FLAGS`
	return []rule{{
		id: "absolute-symlink", causes: list(byPath), hint: "Make the link relative, with ln -sr.", neutral: true,
		signs: list(run("ln").with(` -[a-z]*s`).unless(` -[a-z]*r| --relative`).fix(adding(option{words: "-r"}))),
	}, {
		id: "recorded-flags", causes: list(byPath),
		signs: list(
			text(`\$\{?ac_configure_args\b`, sh).leaks(pathFields()...).fix(scrubbed(`ac_configure_args`)).
				say("Leave configure's arguments out of the program, or replace the build folder in them by a dot."),
			text(`(?:AC_DEFINE_UNQUOTED\W+\w+|-D\w+=|#define \w+).*\$[({]?`+flags+`\b`, mk, sh, cmake).leaks(pathFields()...).fix(scrubbed(flags)).
				say("Leave the compiler's flags out of the program, or replace the build folder in them by a dot."),
		),
	}, {
		id: "working-folder", causes: list(byPath), standIn: true, caveat: "the path in the output is now relative: see that whatever reads it starts from the right folder",
		signs: list(
			path(run("pwd")).fix(relative, printing(".")), path(run("realpath")), path(run("readlink").with(` -[a-z]*[fem]| --canonicalize`)),
			path(variable("PWD|OLDPWD|INIT_CWD|CARGO_MANIFEST_DIR|OUT_DIR")).fix(relative),
			path(text(`[$@][({]?(?:CURDIR|abs_\w*dir|ac_pwd|ac_abs_\w+)\b|\$[({](?:abspath|realpath)\b|(?:\$\(|\x60|&& |; )(?:shell )?pwd\b`, mk, sh)).fix(relative),
			path(text(`\b\w+_(?:SOURCE|BINARY|LIST)_DIR\b`, cmake)).weak(),
			path(text(`\b\w*(?:source|build)_(?:dir|root)\(|\.full_path\(`, meson)),
			path(text(`\b(?:getcwd|cwd|Getwd|current_dir|abspath|abs_path|realpath(?:Sync)?|rel2abs|canonicalize|expand_path|`+
				`resolve|absolute|filepath\.Abs|get(?:Absolute|Canonical)(?:Path|File)|toAbsolutePath|runtime\.Caller)\(|`+
				`\b(?:__file__|__dirname|__filename|__dir__|getcwd|Dir\.pwd)\b|\bimport\.meta\.|"user\.dir"|\$(?:FindBin::)?(?:Real)?Bin\b`,
				c, golang, java, js, perl, php, python, ruby, rust)).fix(swap(
				`\bos\.getcwd\(\)|\bprocess\.cwd\(\)|\bDir\.pwd\b`, `"."`, `\bos\.path\.(?:abspath|realpath)\(`, `os.path.relpath(`,
				`\bpath\.resolve\(("[^"/][^"]*"|'[^'/][^']*')\)`, `\1`, `\b__file__\b`, `{import os}os.path.relpath(__file__)`,
			)),
			path(text(`\b__(?:DIR|FILE)__\b|\[(?:pwd\]|file normalize\b)`, php, tcl)),
			text(`env!\("(?:CARGO_MANIFEST_DIR|OUT_DIR|PWD)"`, rust).whenCompiled().unless(`\binclude(?:_str|_bytes)?!`).leaks(pathFields()...),
		),
	}}
}

// scrubbed replaces the build folder by a dot in the value of variables that is being recorded.
func scrubbed(names string) editor {
	return func(s *site) {
		const filter = `sed "s|$PWD|.|g"`
		assigned := s.file.FindText(s.at, `^\s*(\w+)=`)
		switch {
		case s.file.Language == mk:
			s.swapIn(s.at, `-D\w+=.*?(?P<it>\$[({]`+names+`[)}])`, `$(subst $(CURDIR),.,\1)`)
		case s.file.Language != sh || strings.Contains(s.file.Text, filter):
		case len(assigned) > 0:
			name := assigned[0].Groups[1]
			s.file.After(s.at, name+`=$(printf '%s\n' "$`+name+`" | `+filter+`)`)
		default:
			for _, m := range s.file.FindText(s.at, `\$`+names+`\b|\$\{`+names+`\}`) {
				s.file.Replace(m.Span, `$(echo `+m.Groups[0]+` | sed s,$PWD,.,g)`)
			}
		}
	}
}
