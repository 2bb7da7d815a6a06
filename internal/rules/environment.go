package rules

import (
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
	"github.com/sandrepro/sandrepro/variations"
)

const dumpHint = "Record only the variables that the build depends on, by name, instead of the whole environment."

func environmentRules() []rule {
	terminal := list("COLUMNS", "LINES", "TERM")
	ci := strings.Join(slices.DeleteFunc(slices.Clone(variations.AmbientVariables()), func(name string) bool { return slices.Contains(terminal, name) }), "|")
	return []rule{{
		id: "environment-dump", causes: list(byEnvironment, byExecPath, byHome, byHost, byLocale, byPath, byUser, byZone), hint: dumpHint,
		obstacle: "only the project's authors know which variables are worth recording",
		signs: list(
			run("env", "printenv").with(`^( -0| --null)?$`),
			text(`\bos\.environ(?:\.(?:items|keys|values|copy)\b|\s*[^\s.\[]|$)|%ENV\b|\bprocess\.env\s*(?:[^\s.\[]|$)|`+
				`\bos\.Environ\(|\benv::vars(?:_os)?\(|\bSystem\.getenv\(\)|\bin ENVIRON\b|\bENV\.(?:each|to_h|map)|/proc/(?:self|\$\$)/environ\b|`+
				`\b(?:export|declare) -[px]\s*(?:[|>)]|$)|(?:^\s*|[(;{]\s*)set\s*[|>]|[^.]\benviron\b[\[;]|-E environment\b|\$[({]\.VARIABLES\b`),
		),
	}, {
		id: "ci-run", causes: list(byEnvironment), standIn: true, hint: "Leave out what names a run of CI: record the commit, which a rebuilder has too.",
		caveat: "the output no longer tells which run of CI made it",
		signs:  list(variable(ci).fix(fixedVariable(ci, "0"))),
	}, {
		id: "terminal", causes: list(byEnvironment), hint: "The text is laid out for the terminal: export COLUMNS=80 in the build, or give it a fixed width.",
		signs: list(
			variable(strings.Join(terminal, "|")).fix(exporting("COLUMNS", "80")), run("tput", "stty"),
			text(`\b(?:format_help|print_help|format_usage|get_terminal_size)\(`, python).fix(exporting("COLUMNS", "80")),
		),
	}, {
		id: "search-path", causes: list(byExecPath), standIn: true, caveat: "the output now names the system's usual folders: add any other that it needs",
		signs: list(
			run("printenv").with(` PATH\b`), variable("PATH").fix(fixedVariable("PATH", "/usr/local/bin:/usr/bin:/bin")),
			text(`\bget_exec_path\(`, python),
		),
	}, {
		id: "shell-echo", causes: list(byShell), hint: `Use printf '%s\n' instead of echo: dash expands backslashes and prints -e, and bash does neither.`,
		caveat: "where the shells disagreed, the text is now as bash printed it",
		signs:  list(run("echo").with(`\\|\$|^ -[en]`).fix(onCommand(printfForEcho)), text(`\becho +(?:-[en]|.*[\\$])`, sh, mk).weak()),
	}, {
		id: "configured-shell", causes: list(byShell, byUser), neutral: true, hint: "Name /bin/sh: configure chooses SHELL by what the building machine has.",
		signs: list(text(`@(?:CONFIG_|POSIX_)?SHELL@`).fix(func(s *site) {
			for _, m := range s.file.FindText(s.at, `^#! ?(?P<it>@(?:CONFIG_|POSIX_)?SHELL@)`) {
				s.file.Replace(m.Span, "/bin/sh")
			}
		})),
	}}
}

func printfForEcho(_ *site, command edit.Command) {
	words, format := command.Words[1:], `%s\n`
	for len(words) > 0 && matches(`^-[en]+$`, words[0].Text) {
		if strings.Contains(words[0].Text, "e") {
			format = strings.Replace(format, "%s", "%b", 1)
		}
		if strings.Contains(words[0].Text, "n") {
			format = format[:2]
		}
		words = words[1:]
	}
	// Several words, or one that the shell may split, would each get the format.
	if text := command.Join(words); len(words) == 1 && !command.Foreign() && matches(`^["']`, text) && words[0].Text != "$@" {
		command.Become("printf '" + format + "' " + text)
	}
}

func localeRules() []rule {
	const pinned = `\bLC_(?:ALL|COLLATE)=["']?(?:C|POSIX)\b[^|;]*`
	// The C locale knows only ASCII, so a program that handles letters gets UTF-8.
	under := func(locale string, programs ...string) sign {
		return run(programs...).say("Run it as LC_ALL=" + locale + " {tool}.").fix(setting("LC_ALL=" + locale))
	}
	return []rule{{
		id: "locale-sort", causes: list(byLocale), neutral: true,
		signs: list(
			under("C", "sort").unless(pinned+`\bsort\b[^|]*$`), under("C", "ls").unless(pinned+`\bls\b`), under("C", "join", "comm").weak(),
			text(`[\s(][\w$"{}./-]*\*[\w.*/]*(?:[\s;)]|$)`, sh, mk).unless(`\b(?:rm|case|find|cp|mv|install|chmod|touch)\b|^\s*\S*\*\S*\)`).leaks(clues.FieldOrder).weak().
				say("Export LC_ALL=C.UTF-8 before the pattern is expanded: its matches are sorted by the locale."),
		),
	}, {
		id: "locale-command", causes: list(byLocale),
		signs: list(
			under("C", "date", "numfmt").unless(pinned+`\b(?:date|numfmt)\b`), run("locale"),
			under("C", "printf", "seq", "du").weak(), under("C.UTF-8", "awk", "gawk", "sed", "tr", "grep", "iconv", "links", "lynx", "w3m", "man", "groff").weak(),
			text(`\bprintf\b.*%(?:'|[\d.]*[fg]\b)`, sh),
		),
	}, {
		id: "locale-call", causes: list(byLocale),
		signs: list(
			variable("LANG|LC_[A-Z]+"),
			text(`\bsetlocale\s*\(.*(?:""|'')|\buse locale\b|\bstd::locale\(""\)`, c, perl, python).say("Leave the locale at C, or export LC_ALL=C.UTF-8 in the build."),
			text(`\b(?:strcoll|strxfrm|alphasort|getlocale|getpreferredencoding|locale\.format_string)\b`, c, perl, python),
			text(`\bstrftime\b`, perl).weak(),
			text(`\.(?:localeCompare|toLocale\w+)\(|\bIntl\.`, js).say(`Name the locale, as in toLocaleString("en-US").`).fix(swap(`\.(toLocale\w+)\(\)`, `.\1("en-US")`)),
			text(`\b(?:String\.format|printf|\w+Format(?:\.get\w+)?|Collator\.getInstance|Locale\.getDefault)\(|\.to(?:Upper|Lower)Case\(\)`, java).
				unless(`\bLocale\.[A-Z]`).say("Pass Locale.ROOT.").
				fix(swap(`\.to(Upper|Lower)Case\(\)`, `.to\1Case(java.util.Locale.ROOT)`, `\bString\.format\(`, `String.format(java.util.Locale.ROOT, `)),
		),
	}}
}
