package clues

func homeClues() Clues {
	return Clues{
		Summary: "the home folder reached the output",
		Hint:    "Look HOME up when the program runs instead of when it is built.",
		Commands: []Command{
			{Programs: list("rustc"), Args: `\.rs\b`, Reader: Reader{
				Fields: list(FieldDebugInfo), Hint: "Pass --remap-path-prefix=$HOME=~ to rustc (for cargo, in RUSTFLAGS).",
			}},
			{Programs: list("go"), Args: `^ (?:build|install)\b`, Reader: Reader{
				Unless: `-trimpath`, Fields: list(FieldDebugInfo), Hint: "Build with go build -trimpath.",
			}},
			dumpCommand(),
		},
		Calls: []Call{
			variableCall("HOME|CARGO_HOME|XDG_[A-Z]+_HOME", Reader{}),
			{In: list(Shell, Make), Pattern: `(?:^|[\s=:])~(?:[/\s)]|$)`},
			{Pattern: `\b(?:expanduser|homedir|home_dir|User(?:Home|Cache|Config)Dir|Path\.home|Dir\.home|HomeDir|pw_dir)\b|"user\.home"|\bglob\W+~`},
			{Pattern: `\bgetpw(?:uid|nam)\b.*(?:\[[57]\]|\bdir\b)`},
			dumpCall(),
		},
	}
}
