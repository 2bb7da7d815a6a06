package clues

func timeClues() Clues {
	const (
		macros = "Set SOURCE_DATE_EPOCH, which GCC and Clang use for __DATE__ and __TIME__, or remove the macros."
		tar    = "Pass --mtime=@$SOURCE_DATE_EPOCH to tar (with --format=gnu, or the pax headers keep other times)."
		touch  = "First set the files' times: find . -exec touch -h -d @$SOURCE_DATE_EPOCH {} +"
	)
	macro := func(name, shape string) Call {
		return Call{In: list(C), Pattern: name, Compiled: true, Reader: Reader{Shape: shape, Hint: macros}}
	}
	use := func(code string) Reader { return Reader{Hint: "Take the time from SOURCE_DATE_EPOCH, in UTC: " + code} }
	return Clues{
		Summary: "the time of the build reached the output",
		Hint:    "Leave the time out, or take it from SOURCE_DATE_EPOCH and format it in UTC.",
		Commands: []Command{
			{Programs: list("date"), Reader: Reader{
				Unless: `(?:-u?d|--date)[ =]*["']?@\d`,
				Hint:   `Use LC_ALL=C date -u -d "@$SOURCE_DATE_EPOCH", or leave the date out.`,
			}},
			{Programs: list("stat", "ls", "find"), Args: ` -[a-zA-Z]*l|%[yYzZwWxXTt]`, Reader: Reader{Hint: "Leave file times out of the listing."}},
			archiver("tar", "tar", tar),
			archiver("bsdtar", "tar", touch),
			archiver("gzip", "gzip", "Use gzip -n, which stores no name and no time."),
			archiver("pigz", "gzip", "Use pigz -n, which stores no name and no time."),
			archiver("zip", "zip", touch+", then run TZ=UTC zip -X."),
			archiver("jar", "zip", "Pass --date with a fixed time to jar (JDK 17.0.3 or later)."),
			archiver("ar", "ar", "Use ar's D modifier instead of U, which stores no times or owners."),
			archiver("ranlib", "ar", "Use ranlib -D."),
			archiver("cpio", "cpio", touch),
			binaryCpio(touch),
			archiver("mksquashfs", "squashfs", "Set SOURCE_DATE_EPOCH, or pass -mkfs-time and -all-time to mksquashfs."),
			archiver("dpkg-deb", "ar", "Set SOURCE_DATE_EPOCH, to which dpkg-deb clamps all times."),
			archiver("dpkg-deb", "tar", "Set SOURCE_DATE_EPOCH, to which dpkg-deb clamps all times."),
			archiver("rpmbuild", "rpm", "Set SOURCE_DATE_EPOCH, and define use_source_date_epoch_as_buildtime and clamp_mtime_to_source_date_epoch."),
			archiver("python", "pyc", "Set SOURCE_DATE_EPOCH, or compile with --invalidation-mode checked-hash."),
			archiver("ld", "pe", "Link with -Wl,--no-insert-timestamp, or set SOURCE_DATE_EPOCH."),
		},
		Calls: []Call{
			macro(`__DATE__`, `[A-Z][a-z]{2} [ \d]\d \d{4}`),
			macro(`__TIME__`, `\d\d:\d\d:\d\d`),
			macro(`__TIMESTAMP__`, `\d\d:\d\d:\d\d \d{4}`),
			{In: list(C), Pattern: `\b(?:time|gettimeofday|clock_gettime|timespec_get)\s*\(|\bsystem_clock::now\b`, Reader: use(`getenv("SOURCE_DATE_EPOCH") and gmtime.`)},
			{
				In: list(Python),
				Pattern: `\btime(?:\.time)?(?:_ns)?\(\)|\.(?:now|utcnow|today)\(|\b(?:gmtime|localtime|ctime|asctime|formatdate)\(\)|` +
					`\btime\.strftime\((?:"[^"]*"|'[^']*'|\w+)\)|\bgetmtime\(|\.st_[mc]time`,
				Reader: use(`time.gmtime(int(os.environ["SOURCE_DATE_EPOCH"])).`),
			},
			{
				In:      list(Perl),
				Pattern: `(?:^|[^\w$@%{>'"/-])(?:time|localtime|gmtime)\s*(?:\(\s*\)|[,;).+|-]|$)|\$\^T\b|\bgettimeofday\b|->now\b`,
				Reader:  use(`gmtime($ENV{SOURCE_DATE_EPOCH}).`),
			},
			{In: list(JavaScript), Pattern: `\bDate\(\)|\bDate\.now\(|\bnew Date\s*[;,)]|\.mtime`, Reader: use(`new Date(process.env.SOURCE_DATE_EPOCH * 1000).`)},
			{In: list(Go), Pattern: `\btime\.Now\(|\.ModTime\(`, Reader: use(`time.Unix(epoch, 0).UTC().`)},
			{In: list(Rust), Pattern: `\b(?:SystemTime|Utc|Local|OffsetDateTime)::now|\bUNIX_EPOCH\s*\.elapsed\(`, Reader: use(`env::var("SOURCE_DATE_EPOCH").`)},
			{In: list(Java), Pattern: `\bDate\(\)|\.now\(|\bcurrentTimeMillis\(|\bCalendar\.getInstance\(`, Reader: use(`Instant.ofEpochSecond(epoch).`)},
			{In: list(Java), Pattern: `\.store\(`, Reader: Reader{
				Shape: `\d\d:\d\d:\d\d \S+ \d{4}`, Hint: "Properties.store writes the date in a comment: remove that line, or set java.properties.date (JDK 18 or later).",
			}},
			{In: list(Ruby), Pattern: `\b(?:Time|DateTime|Date)\.(?:now|new|today)\b`, Reader: use(`Time.at(ENV["SOURCE_DATE_EPOCH"].to_i).utc.`)},
			{In: list(Lua), Pattern: `\bos\.(?:time\(\)|date\((?:"[^"]*"|'[^']*')?\))`, Reader: use(`os.date("!%F", tonumber(os.getenv("SOURCE_DATE_EPOCH"))).`)},
			{
				In: list(PHP), Pattern: `\b(?:time\(\)|microtime\(|filemtime\(|(?:gm)?date\((?:"[^"]*"|'[^']*'|\w+)\)|new \\?DateTime\w*(?:\(\)|;|\(.now))`,
				Reader: use(`gmdate($format, getenv("SOURCE_DATE_EPOCH")).`),
			},
			{In: list(Tcl), Pattern: `\bclock (?:milli|micro)?seconds\b|\bfile mtime\b`, Reader: use(`clock format $env(SOURCE_DATE_EPOCH) -gmt 1.`)},
			{
				In: list(Other),
				Pattern: `\bCURRENT_(?:TIMESTAMP|DATE|TIME)\b|'now'|[(|:=]\s*now\s*(?:[|),]|$)|\\n[\[(](?:year|yr|mo|dy)|\\today\b|\bnew Date\(\)|\.(?:Utc)?Now\b|` +
					`(?i:\b(?:now|today|(?:get[-_]?)?(?:current|universal|system|local)[-_]?(?:date)?[-_]?(?:time|date)\w*|date[-_](?:and_)?time|gettimeofday|Sys\.(?:time|date))\(|\(current-(?:time|date)\b)`,
			},
			{In: list(Awk, Shell, Make), Pattern: `\bsystime\(|\bstrftime\((?:"[^"]*")?\)|\$\{?EPOCH(?:SECONDS|REALTIME)\b|%\([^)]*\)T`},
			{In: list(CMake), Pattern: `\bTIMESTAMP\b`, Reader: Reader{Hint: "Set SOURCE_DATE_EPOCH, which string(TIMESTAMP) obeys, and add its UTC option."}},
			archiverCall(Python, pythonTar, "tar", "Give add() a filter that sets mtime from SOURCE_DATE_EPOCH."),
			archiverCall(Python, pythonZip, "zip", "Write each member with a ZipInfo whose date_time is fixed."),
			archiverCall(Python, `\bgzip\.(?:open|compress)\(|\bGzipFile\(|["']w[:|]gz["']|["']gztar["']`, "gzip", "Compress with gzip.GzipFile(..., mtime=0)."),
			archiverCall(Python, `\bpy_compile\.compile\(|\bcompileall\.`, "pyc", "Set SOURCE_DATE_EPOCH, or pass invalidation_mode=CHECKED_HASH."),
			archiverCall(Go, goTar+`|\bModTime\s*[:=]`, "tar", "Set the header's ModTime from SOURCE_DATE_EPOCH."),
			archiverCall(Go, goZip+`|\bModified\s*[:=]`, "zip", "Set the header's Modified from SOURCE_DATE_EPOCH."),
			archiverCall(Java, `\bnew (?:Zip|Jar)Entry\(`, "zip", "Call setTimeLocal on each entry with a fixed time."),
			archiverCall(CMake, cmakeArchive, "tar", "Give the archive a fixed MTIME (--mtime for cmake -E tar)."),
		},
	}
}
