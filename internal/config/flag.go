package config

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sandrepro/sandrepro/sandbox"
)

// value is a flag that checks its text as it is set, so that an error in the file has a line.
type value struct {
	set func(string) error
	// clear empties a list. It is nil for a flag that takes one value.
	clear func()
	// isPath marks text that is relative to the file, when it stands in one.
	isPath bool
}

func (v *value) Set(text string) error { return v.set(text) }
func (*value) String() string          { return "" }
func (*value) Type() string            { return "string" }

func single[T any](into *T, parse func(string) (T, error)) *value {
	return &value{set: func(text string) (err error) {
		*into, err = parse(text)
		return err
	}}
}

func list(into *[]string, parse func(string) (string, error)) *value {
	return &value{clear: func() { *into = []string{} }, set: func(text string) error {
		item, err := parse(text)
		*into = append(*into, item)
		return err
	}}
}

// names is a list of variations, several to a word. Once given, it is never nil.
func names(into *[]string) *value {
	v := list(into, parseVariation)
	add := v.set
	v.set = func(text string) error {
		if *into == nil {
			v.clear()
		}
		for _, name := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
			if err := add(name); err != nil {
				return err
			}
		}
		return nil
	}
	return v
}

func path(v *value) pflag.Value {
	v.isPath = true
	return v
}

// unameValue is a flag whose key is a table.
type unameValue struct{ fields *map[string]string }

func (*unameValue) String() string { return "" }
func (*unameValue) Type() string   { return "string" }

func (u *unameValue) Set(text string) error {
	field, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write FIELD=VALUE, such as release=6.1.0")
	}
	if *u.fields == nil {
		*u.fields = map[string]string{}
	}
	(*u.fields)[field] = value
	return sandbox.Policy{Uname: *u.fields}.Validate()
}

func (u *unameValue) has(field string) bool {
	_, ok := (*u.fields)[field]
	return ok
}
