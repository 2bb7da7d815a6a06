package reprotest

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
)

// capturedValue is what reprotest gives a variable that is listed without a value.
const capturedValue = "i_capture_the_environment"

// maxSample keeps nested repeats from making a value that exec would refuse.
const maxSample = 4096

// variable is a change to the second build's environment.
type variable struct {
	name, value string
	unset       bool
}

// parseVariable reads an entry of environment.variables: NAME, NAME= to unset it,
// or NAME=VALUE, where name and value are regular expressions.
func parseVariable(template string) (variable, error) {
	namePattern, valuePattern, hasValue := strings.Cut(template, "=")
	name, err := sample(namePattern)
	if err != nil {
		return variable{}, err
	}
	if name == "" || strings.Contains(name, "=") {
		return variable{}, fmt.Errorf("%q in environment.variables names no variable", template)
	}
	if !hasValue {
		return variable{name: name, value: capturedValue}, nil
	}
	value, err := sample(valuePattern)
	return variable{name, value, valuePattern == ""}, err
}

// sample returns one text that the expression matches, always the same, so that
// a rebuild sees what the second build saw.
func sample(pattern string) (string, error) {
	expression, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "", fmt.Errorf("environment.variables: %w", err)
	}
	text := string(appendSample(nil, expression))
	if len(text) > maxSample || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("environment.variables: %q makes a NUL or more than %d bytes", pattern, maxSample)
	}
	return text, nil
}

func appendSample(text []rune, expression *syntax.Regexp) []rune {
	switch expression.Op {
	case syntax.OpLiteral:
		return append(text, expression.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(text, 'x')
	case syntax.OpCharClass:
		return append(text, pick(expression.Rune))
	case syntax.OpAlternate:
		return appendSample(text, expression.Sub[0])
	case syntax.OpRepeat:
		for range max(expression.Min, expression.Max) {
			text = appendSample(text, expression.Sub[0])
		}
		return text
	}
	// What is left is a sequence, a group, an anchor or a repeat that one round satisfies.
	for _, part := range expression.Sub {
		text = appendSample(text, part)
	}
	return text
}

// pick chooses from a class, given as pairs of bounds. It prefers what is harmless in a shell.
func pick(class []rune) rune {
	for _, preferred := range "qQ7" {
		for bounds := range slices.Chunk(class, 2) {
			if bounds[0] <= preferred && preferred <= bounds[1] {
				return preferred
			}
		}
	}
	if len(class) == 0 {
		return 0
	}
	return class[len(class)-1]
}
