package rules

import (
	"regexp"

	"github.com/sandrepro/sandrepro/internal/rules/clues"
	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

func chanceRules() []rule {
	const keep = "a value that is drawn by chance may be a key or a salt, which a constant would give away"
	order := func(pattern string, in ...clues.Language) sign {
		return text(pattern, in...).unless(sorts + `|\bSorted\b|\blen\(`).leaks(clues.FieldOrder)
	}
	drawn := func(s sign) sign { return s.leaks(clues.FieldDrawn, clues.FieldOrder) }
	temp := func(s sign) sign { return s.leaks(clues.FieldTempName).weak() }
	pid := func(s sign) sign { return s.leaks(clues.FieldPID, clues.FieldTempName) }
	const reference = "Print what the reference points to: as text, a reference is its address."
	return []rule{{
		id: "hash-order", causes: list(byChance), neutral: true,
		signs: list(
			order(`\b(?:frozen)?set\(|[=(\s]\{[^{}:]+(?:,[^{}:]+|\bfor\b[^{}:]+)\}`, python).fix(sortedSet, exporting("PYTHONHASHSEED", "0")).
				say("Iterate over sorted(...) of the set: its own order changes with each start of Python."),
			order(`\b(?:keys|values|each)\b\s*\(?\s*%|\bDumper\(|\bencode_json\b`, perl).fix(sortedKeys).say("Use sort keys: a hash's own order changes with each start of Perl."),
			order(`\brange\b|\bmaps\.(?:Keys|Values)\(`, golang).unless(`\bSorted\b|\bfor _, |\brange \d`).fix(sortedRange).
				say("Range over slices.Sorted(maps.Keys(m)): a map's own order is random."),
			order(`\bHash(?:Map|Set)\b`, rust).unless(`^\s*use\b`).say("Use BTreeMap or BTreeSet: the order of a HashMap or HashSet is random.").
				fix(func(s *site) { s.swapIn(s.file.All(), `\bHash(Map|Set)\b`, `BTree\1`) }),
			order(`\b(?:Set|Map)\.(?:of|copyOf)\(`, java).say("Use a TreeSet or TreeMap: the order of Set.of and Map.of changes with each start of Java."),
			order(`\bpairs\(`, lua).say("Sort the keys with table.sort: the order of pairs changes with each start of Lua."),
			text(`\bfor \w+ in \w+:|\.join\(\w+\)`, python).weak().leaks(clues.FieldOrder).say("If this is a set, iterate over sorted(...) of it.").fix(sortedSet),
		),
	}, {
		id: "python-string-hash", causes: list(byChance), hint: "Use hashlib or zlib.crc32: hash() of a string changes with each start of Python.",
		signs: list(text(`\bhash\(`, python).fix(exporting("PYTHONHASHSEED", "0"))),
	}, {
		id: "random-value", causes: list(byChance), obstacle: keep, hint: "Derive the value from the source, for example by hashing it. If it must be secret, draw it when the program runs.",
		signs: list(
			drawn(run("uuidgen", "mcookie", "shuf", "ssh-keygen")), drawn(run("openssl").with(`^ (?:rand|gen|req|enc)`)), drawn(run("sort").with(` -[a-zA-Z]*R| --random-sort`)),
			drawn(text(`/dev/u?random\b|/proc/sys/kernel/random/|\$\{?S?RANDOM\b`)),
			drawn(text(`\b(?:urandom|uuid[14]|getrandom|getentropy|arc4random\w*|random_device|randomUUID|randomBytes|randomInt|getRandomValues|`+
				`SecureRandom|thread_rng|RandomState|token_(?:hex|bytes|urlsafe))\b|\b(?:random|rand|secrets)\.[a-zA-Z]\w*\(|\bMath\.random\(|\bnew Random\(\)`)).
				unless(`^\s*(?:import|from|use)\b|\.[sS]eed\(\d`),
			drawn(text(`\b(?:rand|shuffle)\b`, perl, ruby, awk)).unless(`^\s*use\b`),
			drawn(text(`\b(?:(?:mt_)?rand|random(?:_int|_bytes|blob)?|uniqid|shuffle|uuid\w*)\(`, php, tcl, other)),
			drawn(text(`\bmath\.random\(`, lua)), drawn(text(`\(\s*RANDOM\b`, cmake)),
		),
	}, {
		id: "process-id", causes: list(byChance), hint: "Leave the process id out, or use a fixed name.",
		signs: list(
			pid(text(`\$\$(?:\W|$)|\$\{?(?:BASHPID|PPID)\b`, sh, perl)), pid(text(`\$\$\$\$|\$\$PPID\b`, mk)),
			pid(text(`\b[gG]etp?pid\(|\bprocess(?:\.pid\b|::id\()|\.pid\(\)`)),
		),
	}, {
		id: "temporary-name", causes: list(byChance), hint: "Give the file a fixed name, and refer to it by a relative path.",
		signs: list(
			temp(run("mktemp")), temp(variable("TMPDIR")),
			temp(text(`\b(?:mk[sd]temp(?:Sync)?|NamedTemporaryFile|TemporaryDirectory|MkdirTemp|CreateTemp|createTemp\w+|tempdir|tempfile|tmpnam)\(`)),
			text(`(?:^|[\s(|;])(?:print)?env\s*[|>)]`).leaks(clues.FieldTempName).say(dumpHint),
		),
	}, {
		id: "memory-address", causes: list(byASLR), obstacle: "only the program's authors know what should stand in the address's place",
		signs: list(
			text(`%p\b|\{\w*:p\}|/proc/self/maps\b`),
			text(`\bu?intptr(?:_t)?\b|\((?:unsigned )?(?:long|size_t)\)\s*[&\w]|\bas \*const\b|\.as_ptr\(\)`, c, rust, golang),
			text(`\bf?write\s*\(`, c).leaks(clues.FieldAddress).say("Write each member on its own, leaving out pointers and padding, instead of the whole struct."),
			text(`\b(?:id|repr|addressof)\(|\bkey=id\b|!r\}|%r\b`, python).say("Print a name, or give the class a __repr__: the default one holds the object's address."),
			text(`\b(?:hash|object|str)\(`, python).weak(),
			text(`\b(?:print|say)\b.*\$\w`, perl).weak().shaped(`\b[A-Z]+\(0x`).say(reference),
			text(`\brefaddr\b|\\[$@%&]\w`, perl).weak().say(reference),
		),
	}}
}

// sortedSet sorts a set where it is walked through, and not where it is made, so that it stays a set.
func sortedSet(s *site) {
	const walks = `(?:\bfor [\w, ()]+ in |\.join\(|\b(?:list|tuple|enumerate)\()`
	for _, m := range s.find(s.at, walks+`(?P<it>(?:frozen)?set\(|\{)`) {
		if end := s.file.Close(m.End - 1); end > 0 {
			s.file.Wrap(edit.Span{Start: m.Start, End: end}, "sorted(", ")")
			return
		}
	}
	within, name := s.at, `\w+`
	if m := s.find(s.at, `^\s*([\w.]+) = .*(?:set\(|\{)`); len(m) > 0 {
		within, name = s.file.All(), regexp.QuoteMeta(m[0].Groups[1])
	}
	for _, m := range s.find(within, walks+`(?P<it>`+name+`)\s*(?:[:)\]]|if\b)`) {
		s.file.Wrap(m.Span, "sorted(", ")")
	}
}

// sortedKeys sorts each walk through the statement's hashes in the file: they leak alike, and hide each other.
func sortedKeys(s *site) {
	const hash = `%(?:\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|\$?[\w:]+)`
	for _, m := range s.find(s.at, `\b(?:keys|each)\b\s*\(?\s*(`+hash+`)`) {
		name, within := regexp.QuoteMeta(m.Groups[1]), s.file.All()
		if s.inlined() {
			within = s.at
		}
		for _, walk := range s.find(within, `(?m)^.*?(?P<it>\bkeys\b)\s*\(?\s*`+name+`(?:\W|$)`) {
			// Where the keys are counted, sort would give nothing.
			before := s.file.Text[s.file.Statement(walk.Start).Start:walk.Start]
			if !matches(sorts+`|(?:\b(?:scalar|if|unless|while)|\$\w+ *[-+]?=|[<>!]=?|==)[ (]*$`, before) {
				s.file.Insert(walk.Start, "sort ")
			}
		}
	}
	for _, m := range s.find(s.at, `\bwhile\s*\(\s*my\s*\((\$\w+),\s*(\$\w+)\)\s*=\s*each\s*\(?%(\$?\w+)\)?\s*\)\s*\{`) {
		key, value, name := m.Groups[1], m.Groups[2], m.Groups[3]
		s.file.Replace(m.Span, "for my "+key+" (sort keys %"+name+") {\n"+s.file.Indent(m.Start)+s.file.Step()+"my "+value+" = $"+name+"{"+key+"};")
	}
	if matches(`\bDumper\(`, s.file.In(s.at)) && !s.file.Has(`Sortkeys`) {
		s.file.Before(s.at, "local $Data::Dumper::Sortkeys = 1;")
	}
}

func sortedRange(s *site) {
	for _, m := range s.file.Find(s.at, `\bfor (\w+)(?:, (\w+))? := range ([\w.]+) \{`) {
		key, value, name := m.Groups[1], m.Groups[2], m.Groups[3]
		if key == "_" {
			key = "key"
		}
		loop := "for _, " + key + " := range slices.Sorted(maps.Keys(" + name + ")) {"
		if value != "" {
			loop += "\n" + s.file.Indent(m.Start) + "\t" + value + " := " + name + "[" + key + "]"
		}
		s.need("maps")
		s.need("slices")
		s.file.Replace(m.Span, loop)
	}
}
