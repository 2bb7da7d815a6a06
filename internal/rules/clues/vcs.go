package clues

func vcsClues() Clues {
	return Clues{
		Summary: "what differs between two clones of one commit reached the output",
		Hint:    "Take from git only the commit's full hash, date and tags, and set mtimes rather than clamp them.",
		Calls:   []Call{{Pattern: `\bgit\b.*(?:--abbrev-ref|--short\b|\b(?:branch|symbolic-ref|config|remote|describe)\b|%[hdD])|--clamp-mtime`}},
	}
}
