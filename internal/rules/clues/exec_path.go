package clues

func execPathClues() Clues {
	return Clues{
		Summary:  "PATH reached the output",
		Hint:     "Write a fixed PATH, or leave it to be expanded when the program runs.",
		Commands: []Command{dumpCommand(), {Programs: list("printenv"), Args: ` PATH\b`}},
		Calls: []Call{
			variableCall("PATH", Reader{Unless: `^\s*(?:export\s+)?PATH\s*:?=`}),
			{In: list(Python), Pattern: `\bget_exec_path\(`},
			dumpCall(),
		},
	}
}
