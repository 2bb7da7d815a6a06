package clues

func aslrClues() Clues {
	const reference = "Print what the reference points to: as text, a reference is its address."
	return Clues{
		Summary:   "a memory address reached the output",
		Hint:      "Write indexes or names instead of addresses, and do not sort or hash by address.",
		Unprinted: true,
		Calls: []Call{
			{Pattern: `%p\b|\{\w*:p\}|/proc/self/maps\b`},
			{In: list(C, Rust, Go), Pattern: `\bu?intptr(?:_t)?\b|\((?:unsigned )?(?:long|size_t)\)\s*[&\w]|\bas \*const\b|\.as_ptr\(\)`},
			{In: list(C), Pattern: `\bf?write\s*\(`, Reader: Reader{
				Fields: list(FieldAddress), Hint: "Write each member on its own, leaving out pointers and padding, instead of the whole struct.",
			}},
			{In: list(Python), Pattern: `\b(?:id|repr|addressof)\(|\bkey=id\b|!r\}|%r\b`, Reader: Reader{Hint: "Print a name, or give the class a __repr__: the default one holds the object's address."}},
			{In: list(Python), Pattern: `\b(?:hash|object|str)\(`, Reader: Reader{Weak: true}},
			{In: list(Perl), Pattern: `\b(?:print|say)\b.*\$\w`, Reader: Reader{Weak: true, Shape: `\b[A-Z]+\(0x`, Hint: reference}},
			{In: list(Perl), Pattern: `\brefaddr\b|\\[$@%&]\w`, Reader: Reader{Weak: true, Hint: reference}},
		},
	}
}
