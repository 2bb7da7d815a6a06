package clues

func timezoneClues() Clues {
	use := func(code string) Reader { return Reader{Hint: "Format times in UTC: " + code} }
	return Clues{
		Summary: "a time was written in the local time zone",
		Hint:    "Format times in UTC, or export TZ=UTC in the build.",
		Commands: []Command{
			{Programs: list("date"), Reader: Reader{Unless: `\bdate\b[^|;]* (?:-u|--utc)|\bTZ=`, Hint: "Use date -u."}},
			{Programs: list("touch"), Args: ` -[a-z]*t| (?:-[a-z]*d |--date[ =])[^@]`, Reader: Reader{Unless: `\bTZ=`, Hint: "Give touch the time as -d @SECONDS, or run it with TZ=UTC."}},
			{Programs: list("git", "ls", "stat"), Args: `local| -[a-zA-Z]*l|%[yzwx]`, Reader: Reader{Unless: `\bTZ=`, Fields: list("offset", "abbreviation")}},
			{Programs: list("tar"), Args: ` --mtime[= ]\d`, Reader: Reader{Formats: list("tar"), Hint: "Give tar the time as --mtime=@SECONDS, or run it with TZ=UTC."}},
			archiver("zip", "zip", "Run zip with TZ=UTC: the format stores local times."),
			archiver("jar", "zip", "Pass --date with a fixed time to jar (JDK 17.0.3 or later): the format stores local times."),
			dumpCommand(),
		},
		Calls: []Call{
			variableCall("TZ", Reader{}),
			{In: list(C, Perl, Python), Pattern: `\b(?:localtime(?:_r)?|ctime(?:_r)?|mktime|timelocal)\b`, Reader: use("gmtime and timegm instead of localtime and mktime.")},
			{In: list(Python), Pattern: `\.fromtimestamp\(|\.astimezone\(\)|\.timestamp\(\)|\btime\.(?:tzname|timezone)\b`, Reader: Reader{
				Unless: `\.(?:utc|UTC)\b`, Hint: "Pass tz=datetime.timezone.utc.",
			}},
			{
				In: list(JavaScript), Reader: use("toISOString, or the getUTC methods."),
				Pattern: `\.(?:to(?:Locale)?(?:Date|Time)String|toLocaleString|get(?:FullYear|Month|Date|Day|Hours|TimezoneOffset))\(|\bDate\(.*\)\.toString\(|\bDateTimeFormat\(`,
			},
			{In: list(Go), Pattern: `\btime\.Unix(?:Milli)?\(|\.Local\b|\.Zone\(`, Reader: Reader{Unless: `\.UTC\(\)`, Hint: "Call UTC() before formatting."}},
			{In: list(Java), Pattern: `\bSimpleDateFormat\(|\bsystemDefault\(|\bTimeZone\.getDefault\(|\bnew Date\(`, Reader: use("ZoneOffset.UTC.")},
			{In: list(Awk, Shell, Make), Pattern: `\bstrftime\(|%\([^)]*\)T`},
			{In: list(Lua, Tcl), Pattern: `\bos\.date\(|\bclock format\b`, Reader: Reader{Unless: `\(["']!|-gmt\b|-timezone\b`}},
			{In: list(Ruby, Rust), Pattern: `\bTime\.at\(|\bLocal\b`, Reader: Reader{Unless: `\.utc\b`}},
			{In: list(CMake), Pattern: `\bTIMESTAMP\b`, Reader: Reader{Unless: `\bUTC\b`, Hint: "Add the UTC option to string(TIMESTAMP)."}},
			archiverCall(Python, pythonZip, "zip", "Write each member with a ZipInfo whose date_time comes from time.gmtime."),
			dumpCall(),
		},
	}
}
