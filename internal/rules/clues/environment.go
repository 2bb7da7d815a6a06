package clues

func environmentClues() Clues {
	return Clues{
		Summary:  "the environment reached the output",
		Hint:     dumpHint,
		Commands: []Command{dumpCommand()},
		Calls:    []Call{dumpCall(), {Pattern: `/proc/(?:self|\$\$)/environ\b`}},
	}
}
