package clues

func localesClues() Clues {
	const pinned = `\bLC_(?:ALL|COLLATE)=["']?(?:C|POSIX)\b[^|;]*`
	with := func(program string) Command {
		return Command{Programs: list(program), Reader: Reader{Unless: pinned + `\b` + program + `\b`, Hint: "Run it as LC_ALL=C " + program + "."}}
	}
	weak := func(program string) Command {
		command := with(program)
		command.Weak = true
		return command
	}
	return Clues{
		Summary: "the output depends on the locale",
		Hint:    "Export LC_ALL=C.UTF-8 in the build.",
		Commands: []Command{
			with("sort"), with("ls"), with("date"), with("locale"), with("numfmt"),
			weak("printf"), weak("seq"), weak("awk"), weak("gawk"), weak("du"), weak("join"), weak("comm"),
			dumpCommand(),
		},
		Calls: []Call{
			variableCall("LANG|LC_[A-Z]+", Reader{}),
			{In: list(Make), Pattern: `\$[({]wildcard\b`, Reader: Reader{
				Unless: `\bsort\b`, Fields: list(FieldOrder), Hint: "Wrap $(wildcard ...) in $(sort ...): make sorts the first by the locale, and the second by bytes.",
			}},
			{In: list(Shell, Make), Pattern: `[\s(][\w$"{}./-]*\*[\w.*/]*(?:[\s;)]|$)`, Reader: Reader{
				Unless: `\b(?:rm|case|find|cp|mv|install|chmod|touch)\b|^\s*\S*\*\S*\)`, Fields: list(FieldOrder), Weak: true,
				Hint: "Export LC_ALL=C before the pattern is expanded: its matches are sorted by the locale.",
			}},
			{In: list(Shell), Pattern: `\bprintf\b.*%(?:'|[\d.]*[fg]\b)`},
			{In: list(C, Perl, Python), Pattern: `\bsetlocale\s*\(.*(?:""|'')|\buse locale\b|\bstd::locale\(""\)`, Reader: Reader{Hint: "Leave the locale at C, or export LC_ALL=C.UTF-8 in the build."}},
			{In: list(C, Perl, Python), Pattern: `\b(?:strcoll|strxfrm|alphasort|getlocale|getpreferredencoding|locale\.format_string)\b`},
			{In: list(Perl), Pattern: `\bstrftime\b`, Reader: Reader{Weak: true}},
			{In: list(JavaScript), Pattern: `\.(?:localeCompare|toLocale\w+)\(|\bIntl\.`, Reader: Reader{Hint: `Name the locale, as in toLocaleString("en-US").`}},
			{In: list(Java), Pattern: `\b(?:String\.format|printf|\w+Format(?:\.get\w+)?|Collator\.getInstance|Locale\.getDefault)\(`, Reader: Reader{Unless: `\bLocale\.[A-Z]`, Hint: "Pass Locale.ROOT."}},
			dumpCall(),
		},
	}
}
