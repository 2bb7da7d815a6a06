package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

// givenTime matches the arguments with which date prints another time than the present.
const givenTime = ` -[a-zA-Z]*[dr]\b| -[a-zA-Z]*d@| --(?:date|reference)\b`

func clockRules() []rule {
	use := func(code string) string { return "Leave the time out, or {take}: " + code + "." }
	macro := func(name, shape string) sign {
		return text(name, c).whenCompiled().shaped(shape).fix(exportingEpoch, launchWithEpoch).
			tell(func(m *match) string {
				if m.hasEpoch() {
					return "Remove the macro: this compiler does not take its value from " + epochName + "."
				}
				return "{export}, which GCC and Clang use for __DATE__ and __TIME__, or remove the macro."
			})
	}
	return []rule{{
		id: "date-of-file", causes: list(byTime, byVCS), obstacle: "only its authors know whether the file's last commit is the date that they mean",
		hint:  "A file's time is that of its checkout: take the date from git log -1 --format=%cs -- FILE, or leave it out.",
		signs: list(run("date").with(` (?:-[uR]*r|--reference)[ =]*[^\d\s]`).unless(`\s-r\s*\S*(?i:epoch)`)),
	}, {
		id: "date-command", causes: list(byTime), standIn: true,
		signs: list(run("date").unless(`(?:-u?d|--date)[ =]*["']?@\d`).tell(dateHint).fix(onCommand(fixedDate))),
	}, {
		id: "c-date-macro", causes: list(byTime),
		signs: list(
			macro(`__DATE__`, `[A-Z][a-z]{2} [ \d]\d \d{4}`), macro(`__TIME__`, `\d\d:\d\d:\d\d`),
			text(`__TIMESTAMP__`, c).whenCompiled().shaped(`\d\d:\d\d:\d\d \d{4}`).
				say("Remove __TIMESTAMP__, which is the time at which the source file was checked out.").
				fix(both(swap(`__TIMESTAMP__`, `__DATE__ " " __TIME__`), exportingEpoch)),
		),
	}, {
		id: "cmake-timestamp", causes: list(byTime, byZone),
		signs: list(text(`\bTIMESTAMP\b`, cmake).fix(onCall(`(?i:\bstring)\s*\(`, fixedTimestamp)).tell(func(m *match) string {
			if m.Cause == byZone || m.hasEpoch() {
				return "Add the UTC option to string(TIMESTAMP)."
			}
			return "{export}, which string(TIMESTAMP) obeys."
		})),
	}, {
		id: "clock-call", causes: list(byTime), standIn: true,
		signs: list(
			text(`\b(?:time|gettimeofday|clock_gettime|timespec_get)\s*\(|\bsystem_clock::now\b`, c).say(use(`getenv("SOURCE_DATE_EPOCH") and gmtime`)),
			text(`\btime(?:\.time)?(?:_ns)?\(\)|\.(?:now|utcnow|today)\(|\b(?:gmtime|localtime|ctime|asctime|formatdate)\(\)|`+
				`\btime\.strftime\((?:"[^"]*"|'[^']*'|\w+)\)|\bgetmtime\(|\.st_[mc]time`, python).
				say(use(`time.gmtime(int(os.environ["SOURCE_DATE_EPOCH"]))`)).fix(pythonClock),
			text(`(?:^|[^\w$@%{>'"/-])(?:time|localtime|gmtime)\s*(?:\(\s*\)|[,;).+|-]|$)|\$\^T\b|\bgettimeofday\b|->now\b`, perl).
				say(use(`gmtime($ENV{SOURCE_DATE_EPOCH})`)).fix(swap(
				`\b(?:local|gm)time\s*\(\s*(?:time\s*(?:\(\))?)?\s*\)`, `gmtime({epoch})`,
				`(?P<it>\b(?:local|gm)time(?: +time)?)\s*(?:[,;).]|$)`, `gmtime({epoch})`,
				`(?:^|[^\w$@%{>'"/-])(?P<it>time\b(?:\s*\(\s*\))?)\s*(?:[,;).+|-]|$)`, `{epoch}`, `\$\^T\b`, `{epoch}`,
			)),
			text(`\bDate\(\)|\bDate\.now\(|\bnew Date\s*[;,)]|\.mtime`, js).say(use(`new Date(process.env.SOURCE_DATE_EPOCH * 1000)`)).
				fix(both(swap(`\bnew Date\(\)`, `new Date({epoch} * 1000)`, `\bDate\.now\(\)`, `({epoch} * 1000)`), datesInUTC)),
			text(`\btime\.Now\(|\.ModTime\(`, golang).say(use(`time.Unix(seconds, 0).UTC()`)).
				fix(swap(`\btime\.Now\(\)(?:\.UTC\(\))?`, `time.Unix({epoch}, 0).UTC()`)),
			text(`\b(?:SystemTime|Utc|Local|OffsetDateTime)::now|\bUNIX_EPOCH\s*\.elapsed\(`, rust).say(use(`env::var("SOURCE_DATE_EPOCH")`)),
			text(`\bDate\(\)|\.now\(|\bcurrentTimeMillis\(|\bCalendar\.getInstance\(`, java).say(use(`Instant.ofEpochSecond(seconds)`)).fix(gradleClock),
			text(`\b(?:Time|DateTime|Date)\.(?:now|new|today)\b`, ruby).say(use(`Time.at(ENV["SOURCE_DATE_EPOCH"].to_i).utc`)).
				fix(swap(`\bTime\.(?:now|new)\b(?:\.(?:utc|gmtime)\b)?`, `Time.at({epoch}).utc`,
					`\bDate\.today\b`, `Time.at({epoch}).utc.to_date`, `\bDateTime\.now\b`, `Time.at({epoch}).utc.to_datetime`)),
			text(`\bos\.(?:time\(\)|date\((?:"[^"]*"|'[^']*')?\))`, lua).say(use(`os.date("!%F", tonumber(os.getenv("SOURCE_DATE_EPOCH")))`)),
			text(`\b(?:time\(\)|microtime\(|filemtime\(|(?:gm)?date\((?:"[^"]*"|'[^']*'|\w+)\)|new \\?DateTime\w*(?:\(\)|;|\(.now))`, php).
				say(use(`gmdate($format, getenv("SOURCE_DATE_EPOCH"))`)),
			text(`\bclock (?:milli|micro)?seconds\b|\bfile mtime\b`, tcl).say(use(`clock format $env(SOURCE_DATE_EPOCH) -gmt 1`)),
			text(`\bCURRENT_(?:TIMESTAMP|DATE|TIME)\b|'now'|[(|:=]\s*now\s*(?:[|),]|$)|\\n[\[(](?:year|yr|mo|dy)|\bnew Date\(\)|\.(?:Utc)?Now\b|`+
				`(?i:\b(?:now|today|(?:get[-_]?)?(?:current|universal|system|local)[-_]?(?:date)?[-_]?(?:time|date)\w*|date[-_](?:and_)?time|gettimeofday|Sys\.(?:time|date))\(|\(current-(?:time|date)\b)`, other),
			text(`\bsystime\(|\bstrftime\((?:"[^"]*")?\)|\$\{?EPOCH(?:SECONDS|REALTIME)\b|%\([^)]*\)T`, awk, sh, mk),
		),
	}, {
		id: "file-listing", causes: list(byTime, byUser, byUmask, byVCS), hint: "Leave the files' times, owners and modes out of the listing.",
		signs: list(run("stat", "ls", "find").with(` -[a-zA-Z]*[ln]\b|%#?[yYzZwWxXTtuUgGaAmM]`)),
	}}
}

func dateHint(m *match) string {
	if m.has(givenTime) {
		start := `$(date -u -d "@{epoch}" +%FT%TZ)`
		if m.line.language == mk {
			start = "$" + start
		}
		return `Count from a fixed time, and not from now: start the value of -d with ` + start + `, and add -u.`
	}
	return `Use LC_ALL=C date -u -d "@{epoch}", or leave the date out.`
}

// fixedDate gives date the time to print. BSD's date takes it with another option than GNU's.
func fixedDate(s *site, command edit.Command) {
	// A second date that stands in for a first which fails is never reached.
	standsIn := slices.ContainsFunc(s.file.Commands(s.at), func(first edit.Command) bool {
		return first.Program() == "date" && first.End < command.Start && first.Output == command.Output &&
			!matches(givenTime, first.Args()) && matches(`^[^;&]*\|\|\s*$`, s.file.Text[first.End:command.Start])
	})
	if standsIn || matches(givenTime, command.Args()) {
		return
	}
	rest := slices.DeleteFunc(slices.Clone(command.Words[1:]), func(w edit.Word) bool { return w.Text == "-u" || w.Text == "--utc" })
	format, program := strings.TrimSuffix(" "+command.Join(rest), " "), command.Join(command.Words[:1])
	if !matches(`\+|-[RI]`, format) || matches(`%[-_0^]?[aAbBchpPrxX]|\$`, format) {
		program = "LC_ALL=C " + program
	}
	gnu, bsd := program+s.expand(command, " -u -d @{epoch}")+format, program+s.expand(command, " -u -r {epoch}")+format
	switch {
	case matches(`^\s*(?:export +|: +"?\$\{)?`+epochName+`\s*[:?]?=`, s.file.In(s.at)):
		// The clock is the variable's own fallback.
		command.Script(lastCommit, "echo "+s.constant())
	case matches(`^ ["']?\+%s["']?$`, format) && !command.Foreign():
		command.Print(strings.Replace(s.epoch(s.file), "$"+epochName, "${"+epochName+"}", 1))
	case s.file.Language == cmake && s.asTimestamp(command, rest):
	case s.tree.Open("debian/rules") != nil && path.Dir(s.file.Path) == "debian":
		command.Script(gnu)
	case !command.HasShell():
		// The script is a shell's own, so it can name the time once.
		command.Script("t="+s.shellEpoch()+"; "+program+" -u -d @$t"+format, program+" -u -r $t"+format)
	default:
		command.Script(gnu, bsd)
	}
}

// asTimestamp lets CMake itself fill a variable that date did, if it knows the format.
func (s *site) asTimestamp(command edit.Command, arguments []edit.Word) bool {
	f := s.file
	if len(arguments) != 1 || !matches(`^\+(?:[^%$]|%[YymdjHMSFTsab])+$`, arguments[0].Text) {
		return false
	}
	rest := f.Text[s.at.Start:command.Start] + f.Text[command.End:s.at.End]
	words := strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("() \t\r\n", r) })
	// Any other option, or a line's end that is kept, would make the two differ.
	strip := slices.Index(words, "OUTPUT_STRIP_TRAILING_WHITESPACE")
	if strip < 0 {
		return false
	}
	if words = slices.Delete(words, strip, strip+1); len(words) != 4 || !strings.EqualFold(spaced(words[:3]), " execute_process COMMAND OUTPUT_VARIABLE") {
		return false
	}
	indent, format := f.Indent(s.at.Start), strings.NewReplacer("%F", "%Y-%m-%d", "%T", "%H:%M:%S").Replace(arguments[0].Text[1:])
	f.Before(s.at, s.cmakeEpoch(f)...)
	f.Replace(s.at, indent+"string(TIMESTAMP "+words[3]+` "`+format+`" UTC)`)
	return true
}

func pythonClock(s *site) {
	if s.inlined() {
		return
	}
	const datetime = `\b((?:\w+\.)?datetime)\.(?:(?:now|utcnow|today)\(\)|fromtimestamp\(time\.time\(\)\))`
	utc := "timezone.utc"
	if m := s.file.Find(s.at, `\b(\w+)\.datetime\.`); len(m) > 0 {
		utc = m[0].Groups[1] + ".timezone.utc"
	} else if len(s.file.Find(s.at, datetime)) > 0 {
		s.later = append(s.later, func() { importTimezone(s.file) })
	}
	s.swapIn(s.at,
		`\btime\.(?:gm|local)time\((?:time\.time\(\))?\)`, `time.gmtime({epoch})`,
		`\btime\.strftime\(("[^"]*"|'[^']*'|\w+)\)`, `time.strftime(\1, time.gmtime({epoch}))`,
		`\btime\.(?:ctime|asctime)\((?:time\.time\(\))?\)`, `time.asctime(time.gmtime({epoch}))`,
		datetime+`(\.(?:strftime|year|month|day|date|timestamp)\b)`, `\1.fromtimestamp({epoch}, `+utc+`)\2`,
		// A time without a zone stays one, or it would print differently.
		datetime, `\1.fromtimestamp({epoch}, `+utc+`).replace(tzinfo=None)`,
		`\btime\.time\(\)|\bos\.path\.getmtime\([^()]*\)`, `{epoch}`,
		`\b(datetime)\.now\(`, `\1.fromtimestamp({epoch}, `,
		`\b(date)\.today\(\)`, `{import time}\1(*time.gmtime({epoch})[:3])`,
	)
}

// datesInUTC follows a fixed time of JavaScript to its methods. A local year differs on two
// days of the year only, so no check would ask for this.
func datesInUTC(s *site) {
	s.methodsInUTC(s.at, `\bnew Date\((?:Date\.now\(\))?\)`)
	if len(s.find(s.at, `\bnew Date\(`)) == 0 {
		return
	}
	for _, h := range s.file.Holders(s.at) {
		s.methodsInUTC(s.file.All(), `\b`+regexp.QuoteMeta(h.Name)+`(?:\(\))?`)
	}
}

// methodsInUTC edits the methods of JavaScript's Date that follow a pattern.
func (s *site) methodsInUTC(within edit.Span, receiver string) {
	f := s.file
	for _, m := range s.find(within, receiver+`\.[gs]et(?P<it>FullYear|Month|Date|Day|Hours|Minutes)\(`) {
		f.Insert(m.Start, "UTC")
	}
	for _, m := range s.find(within, receiver+`\.toLocale(?:Date|Time)?String\(`) {
		_, arguments, ok := f.Call(m.Span)
		switch given, zone := f.Arguments(arguments), s.styled(`timeZone: "UTC"`); {
		case !ok || strings.Contains(f.In(arguments), "timeZone:"):
		case len(given) == 0:
			f.AddArgument(arguments, s.styled(`"en-US"`)+", { "+zone+" }")
		case len(given) == 1:
			f.AddArgument(arguments, "{ "+zone+" }")
		case strings.HasPrefix(given[1], "{"):
			f.Insert(arguments.Start+strings.LastIndex(f.In(arguments), given[1])+1, " "+zone+",")
		}
	}
}

func importTimezone(f *edit.File) {
	if m := f.FindText(f.All(), `(?m)^[ \t]*from datetime import [\w, ]*\w`); len(m) > 0 && !strings.Contains(m[0].Groups[0], "timezone") {
		f.Insert(m[0].End, ", timezone")
	}
}

func gradleClock(s *site) {
	if path.Ext(s.file.Path) == ".gradle" {
		s.swapIn(s.at, `\bnew Date\(\)`, `new Date(1000 * {epoch})`, `\bSystem\.currentTimeMillis\(\)`, `(1000 * {epoch})`,
			`\bInstant\.now\(\)`, `Instant.ofEpochSecond({epoch})`)
	}
}

func fixedTimestamp(s *site, _, arguments edit.Span) {
	if !matches(`\bUTC\s*$`, s.file.In(arguments)) {
		s.file.Insert(arguments.End, " UTC")
	}
	if lines := s.cmakeEpoch(s.file); s.Cause == byTime && len(lines) > 0 {
		s.file.Before(s.at, lines...)
	}
}

// launchWithEpoch hands the variable to the compilers, which run after CMake has ended.
func launchWithEpoch(s *site) {
	s.afterProject("CMakeLists.txt", "_LAUNCHER", func(f *edit.File) []string {
		return append(s.cmakeEpoch(f), "foreach(language C CXX)",
			"\tlist(INSERT CMAKE_${language}_COMPILER_LAUNCHER 0 \"${CMAKE_COMMAND}\" -E env \""+epochName+"=$ENV{"+epochName+`}")`, "endforeach()")
	})
}

func zoneRules() []rule {
	use := func(code string) string { return "Format times in UTC: " + code + "." }
	return []rule{{
		id: "date-local-zone", causes: list(byZone), neutral: true,
		signs: list(
			run("date").unless(`\bdate\b[^|;]* (?:-u|--utc)|\bTZ=`).say("Use date -u.").fix(adding(option{words: "-u"})),
			run("touch").with(` -[a-z]*t| (?:-[a-z]*d |--date[ =])[^@]`).unless(`\bTZ=`).
				say("Give touch the time as -d @SECONDS, or run it with TZ=UTC.").fix(setting("TZ=UTC")),
			run("git", "ls", "stat").with(`local| -[a-zA-Z]*l|%[yzwx]`).unless(`\bTZ=`).say("Run {tool} with TZ=UTC.").fix(setting("TZ=UTC")),
		),
	}, {
		id: "local-time-call", causes: list(byZone), neutral: true,
		signs: list(
			variable("TZ"),
			text(`\b(?:localtime(?:_r)?|ctime(?:_r)?|mktime|timelocal)\b`, c, perl, python).say(use("gmtime and timegm instead of localtime and mktime")).
				fix(swap(`\btime\.localtime\b`, `time.gmtime`, `\btime\.ctime\(([^()]+)\)`, `time.asctime(time.gmtime(\1))`, `\blocaltime(_r)?\b`, `gmtime\1`)),
			text(`\.fromtimestamp\(|\.astimezone\(\)|\.timestamp\(\)|\btime\.(?:tzname|timezone)\b`, python).unless(`\.(?:utc|UTC)\b`).
				say("Pass tz=datetime.timezone.utc.").fix(onCall(`\bdatetime\.fromtimestamp\(`, func(s *site, call, arguments edit.Span) {
				module := strings.TrimSuffix(s.file.Text[call.Start:arguments.Start], "datetime.fromtimestamp(")
				s.file.AddArgument(arguments, module+"timezone.utc")
				if module == "" {
					importTimezone(s.file)
				}
			})),
			text(`\.(?:to(?:Locale)?(?:Date|Time)String|toLocaleString|get(?:FullYear|Month|Date|Day|Hours|TimezoneOffset))\(|\bDate\(.*\)\.toString\(|\bDateTimeFormat\(`, js).
				say(use("toISOString, or the getUTC methods")).fix(func(s *site) { s.methodsInUTC(s.at, "") }),
			text(`\btime\.Unix(?:Milli)?\(|\.Local\b|\.Zone\(`, golang).unless(`\.UTC\(\)`).say("Call UTC() before formatting.").fix(wrap(`\btime\.Unix(?:Milli)?\(`, "", ".UTC()")),
			text(`\bSimpleDateFormat\(|\bsystemDefault\(|\bTimeZone\.getDefault\(|\bnew Date\(`, java).say(use("ZoneOffset.UTC")).fix(func(s *site) {
				if path.Ext(s.file.Path) == ".gradle" && !s.file.Has(`TimeZone\.setDefault`) {
					s.file.Before(s.at, "TimeZone.setDefault(TimeZone.getTimeZone('UTC'))")
				}
			}),
			text(`\bstrftime\(|%\([^)]*\)T`, awk, sh, mk),
			text(`\bos\.date\(|\bclock format\b`, lua, tcl).unless(`\(["']!|-gmt\b|-timezone\b`),
			text(`\bTime\.at\(|\bLocal\b`, ruby, rust).unless(`\.utc\b`).fix(wrap(`\bTime\.at\(`, "", ".utc")),
		),
	}}
}
