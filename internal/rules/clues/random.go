package clues

func randomClues() Clues {
	const (
		seed   = "Use a fixed seed, or derive the value from the source, for example by hashing it."
		inodes = "Run cpio --reproducible, which leaves out the file system's inode and device numbers."
	)
	order := func(hint string) Reader {
		return Reader{Unless: `\bsort(?:ed)?\b|\bSorted\b|\blen\(`, Fields: list(FieldOrder), Hint: hint}
	}
	pid := Reader{Fields: list(FieldPID, FieldTempName), Hint: "Leave the process id out, or use a fixed name."}
	temp := Reader{Fields: list(FieldTempName), Weak: true, Hint: "Give the file a fixed name, and refer to it by a relative path."}
	drawn := Reader{Fields: list(FieldDrawn, FieldOrder), Hint: seed}
	return Clues{
		Summary: "the output differs with nothing varied",
		Hint:    "Look for random numbers, the order of a hash table, or jobs that race to write.",
		Commands: []Command{
			{Programs: list("uuidgen", "mcookie", "shuf", "ssh-keygen"), Reader: drawn},
			{Programs: list("openssl"), Args: `^ (?:rand|gen|req|enc)`, Reader: drawn},
			{Programs: list("sort"), Args: ` -[a-zA-Z]*R| --random-sort`, Reader: drawn},
			{Programs: list("mktemp"), Reader: temp},
			{
				Programs: list("cc", "c++", "gcc", "g++"), Args: ` -flto| --coverage| -fprofile-arcs`, Option: `-flto|--coverage|-fprofile-arcs`,
				Reader: Reader{Unless: `-frandom-seed`, Weak: true, Hint: "Pass -frandom-seed= with each object's name to the compiler."},
			},
			{Programs: list("cpio"), Reader: Reader{Unless: `--reproducible|--renumber-inodes`, Formats: list("cpio"), Hint: inodes}},
			binaryCpio(inodes),
			{Programs: list("xargs"), Args: ` -P ?(?:[02-9]|1\d)`, Reader: order("Let each job write a file of its own, and join the files in a fixed order.")},
		},
		Calls: []Call{
			{Pattern: `/dev/u?random\b|/proc/sys/kernel/random/|\$\{?S?RANDOM\b`, Reader: drawn},
			{
				Pattern: `\b(?:urandom|uuid[14]|getrandom|getentropy|arc4random\w*|random_device|randomUUID|randomBytes|randomInt|getRandomValues|` +
					`SecureRandom|thread_rng|RandomState|token_(?:hex|bytes|urlsafe))\b|\b(?:random|rand|secrets)\.[a-zA-Z]\w*\(|\bMath\.random\(|\bnew Random\(\)`,
				Reader: Reader{Unless: `^\s*(?:import|from|use)\b|\.[sS]eed\(\d`, Fields: drawn.Fields, Hint: seed},
			},
			{In: list(Perl, Ruby, Awk), Pattern: `\b(?:rand|shuffle)\b`, Reader: Reader{Unless: `^\s*use\b`, Fields: drawn.Fields, Hint: seed}},
			{In: list(PHP, Tcl, Other), Pattern: `\b(?:(?:mt_)?rand|random(?:_int|_bytes|blob)?|uniqid|shuffle|uuid\w*)\(`, Reader: drawn},
			{In: list(Lua), Pattern: `\bmath\.random\(`, Reader: drawn},
			{In: list(Lua), Pattern: `\bpairs\(`, Reader: order("Sort the keys with table.sort: the order of pairs changes with each start of Lua.")},
			{In: list(CMake), Pattern: `\(\s*RANDOM\b`, Reader: drawn},
			{In: list(Python), Pattern: `\bhash\(`, Reader: Reader{Hint: "Use hashlib or zlib.crc32: hash() of a string changes with each start of Python."}},
			{In: list(Python), Pattern: `\b(?:frozen)?set\(|[=(\s]\{[^{}:]+(?:,[^{}:]+|\bfor\b[^{}:]+)\}`, Reader: order("Iterate over sorted(...) of the set: its own order changes with each start of Python.")},
			{In: list(Perl), Pattern: `\b(?:keys|values|each)\b\s*\(?\s*%|\bDumper\(|\bencode_json\b`, Reader: order("Use sort keys: a hash's own order changes with each start of Perl.")},
			{In: list(Go), Pattern: `\brange\b|\bmaps\.(?:Keys|Values)\(`, Reader: Reader{
				Unless: `\bSorted\b|\bfor _, |\brange \d`, Fields: list(FieldOrder), Hint: "Range over slices.Sorted(maps.Keys(m)): a map's own order is random.",
			}},
			{In: list(Rust), Pattern: `\bHash(?:Map|Set)\b`, Reader: Reader{
				Unless: `^\s*use\b`, Fields: list(FieldOrder), Hint: "Use BTreeMap or BTreeSet: the order of a HashMap or HashSet is random.",
			}},
			{In: list(Java), Pattern: `\b(?:Set|Map)\.(?:of|copyOf)\(`, Reader: order("Use a TreeSet or TreeMap: the order of Set.of and Map.of changes with each start of Java.")},
			{In: list(Shell, Perl), Pattern: `\$\$(?:\W|$)|\$\{?(?:BASHPID|PPID)\b`, Reader: pid},
			{In: list(Make), Pattern: `\$\$\$\$|\$\$PPID\b`, Reader: pid},
			{Pattern: `\b[gG]etp?pid\(|\bprocess(?:\.pid\b|::id\()|\.pid\(\)`, Reader: pid},
			{Pattern: `\b(?:mk[sd]temp(?:Sync)?|NamedTemporaryFile|TemporaryDirectory|MkdirTemp|CreateTemp|createTemp\w+|tempdir|tempfile|tmpnam)\(`, Reader: temp},
			variableCall("TMPDIR", temp),
			{Pattern: `(?:^|[\s(|;])(?:print)?env\s*[|>)]`, Reader: Reader{Fields: temp.Fields, Hint: dumpHint}},
		},
	}
}
