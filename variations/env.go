package variations

import (
	"slices"
	"strings"
)

// Env is an environment: NAME=VALUE pairs, in order.
type Env []string

// Lookup returns a variable's value, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, pair := range e {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value, true
		}
	}
	return "", false
}

// Set gives a variable a value. A new one goes to the end.
func (e *Env) Set(name, value string) {
	if !e.replace(name, value) {
		*e = append(*e, name+"="+value)
	}
}

// SetAll sets each of the NAME=VALUE pairs.
func (e *Env) SetAll(pairs []string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		e.Set(name, value)
	}
}

// Unset removes variables.
func (e *Env) Unset(names ...string) {
	*e = slices.DeleteFunc(*e, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(names, name)
	})
}

// replace changes a variable only if it is set, and tells whether it was.
func (e Env) replace(name, value string) (found bool) {
	for i, pair := range e {
		if strings.HasPrefix(pair, name+"=") {
			e[i], found = name+"="+value, true
		}
	}
	return found
}
