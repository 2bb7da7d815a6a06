package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sandrepro/sandrepro/report"
	"github.com/sandrepro/sandrepro/sandbox"
	"github.com/sandrepro/sandrepro/variations"
)

// loader applies a file's entries.
type loader struct {
	*Config
	// flags are the running command's. Entries that they override or lack go to
	// spare, whose values are dropped, so that the whole file is checked every time.
	flags, spare *pflag.FlagSet
	folder       string
	// seen has the line of each key so far, however it was spelt.
	seen map[string]int
	// accepts has the line at which each [[accept]] entry begins.
	accepts []int
}

func (c *Config) read(flags *pflag.FlagSet, saved []byte, folder string) error {
	entries, err := parseEntries(saved)
	if err != nil {
		return err
	}
	l := loader{Config: c, flags: flags, spare: allFlags(), folder: folder, seen: map[string]int{}}
	for _, e := range entries {
		if err := l.apply(e); err != nil {
			return &lineError{e.line, err}
		}
	}
	for i, entry := range c.Accept {
		if entry.Variation == "" || strings.TrimSpace(entry.Reason) == "" {
			return &lineError{l.accepts[i], errors.New("an [[accept]] entry needs a variation and a reason")}
		}
	}
	// What is asked for by name on the command line is not taken away by the file.
	if flags.Changed("vary") && !flags.Changed("skip") {
		c.Skip = nil
	}
	return nil
}

// allFlags returns the flags of every command, bound to nothing that is used.
func allFlags() *pflag.FlagSet {
	var unused Config
	all, run := pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	unused.CheckFlags(all)
	unused.RunFlags(run)
	all.AddFlagSet(run)
	return all
}

// keys lists the keys and tables at the top of the file.
func (l *loader) keys() []string {
	keys := []string{"command", "accept"}
	l.spare.VisitAll(func(flag *pflag.Flag) { keys = append(keys, flag.Name) })
	return keys
}

func (l *loader) apply(e entry) error {
	name, err := parseChoice("key", e.key[0], l.keys())
	if err != nil {
		near, _ := nearest(fold(e.key[0]), l.keys())
		if slices.Contains(sandbox.UnameFields(), fold(e.key[0])) {
			near = "uname." + fold(e.key[0])
		}
		return fmt.Errorf("unknown key %q: the nearest is %s", e.key[0], near)
	}
	if name == "accept" {
		return l.applyAccept(e)
	}
	if flag := l.spare.Lookup(name); flag != nil {
		if _, isTable := flag.Value.(*unameValue); isTable {
			return l.applyUname(name, e)
		}
	}
	if e.shape == header || len(e.key) > 1 {
		return fmt.Errorf("%s is not a table: write %[1]s = VALUE, above the first table", name)
	}
	if err := l.once(name, name, e); err != nil {
		return err
	}
	if name == "command" {
		return l.applyCommand(e)
	}
	return l.applyFlag(name, e)
}

// once refuses a key that came before in another spelling.
func (l *loader) once(id, name string, e entry) error {
	if line, ok := l.seen[id]; ok {
		return fmt.Errorf("%s is already set in line %d: remove one of the two", name, line)
	}
	l.seen[id] = e.line
	return nil
}

func (l *loader) applyCommand(e entry) error {
	if len(e.words) == 0 || strings.TrimSpace(e.words[0]) == "" {
		return errors.New(`command is empty: write command = "make", or leave it out`)
	}
	if l.Command = e.words; e.shape == oneWord {
		l.Command = []string{"sh", "-c", e.words[0]}
	}
	return nil
}

func (l *loader) applyFlag(name string, e entry) error {
	flag := l.flags.Lookup(name)
	if flag == nil || flag.Changed {
		flag = l.spare.Lookup(name)
	}
	own, isOwn := flag.Value.(*value)
	if isOwn && own.clear != nil {
		own.clear()
	} else if e.shape == wordList {
		return fmt.Errorf("%s takes one value, not a list", name)
	}
	for _, word := range e.words {
		if isOwn && own.isPath {
			word = l.resolve(word)
		}
		if err := flag.Value.Set(word); err != nil && isOwn {
			return fmt.Errorf("%s: %w", name, err)
		} else if err != nil {
			return fmt.Errorf("%s: write true or false, not %q", name, word)
		}
	}
	return nil
}

// resolve does to a path what the shell would, had it been typed in the file's folder.
func (l *loader) resolve(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.folder, path)
}

// field returns the name and the value of an entry within a table.
func (l *loader) field(table string, e entry, fields []string) (name, text string, err error) {
	if len(e.key) != 2 || e.shape == header {
		return "", "", fmt.Errorf("%s is a table with the keys %s", table, strings.Join(fields, ", "))
	}
	if name, err = parseChoice(table+" key", e.key[1], fields); err != nil {
		if top, misplaced := parseChoice("key", e.key[1], l.keys()); misplaced == nil {
			err = fmt.Errorf("%s is not a key of %s: move it above the first table", top, table)
		}
		return "", "", err
	}
	if e.shape == wordList {
		return "", "", fmt.Errorf("%s takes one value, not a list", name)
	}
	return name, e.words[0], nil
}

func (l *loader) applyUname(table string, e entry) error {
	if e.shape == header && len(e.key) == 1 {
		return nil
	}
	spare := l.spare.Lookup(table).Value
	if len(e.key) == 2 && fold(e.key[1]) == "nodename" {
		return spare.Set("nodename=") // The sandbox says where that goes.
	}
	field, text, err := l.field(table, e, sandbox.UnameFields())
	if err != nil {
		return err
	}
	if err := l.once(table+"."+field, field, e); err != nil {
		return err
	}
	if flag := l.flags.Lookup(table); flag != nil {
		if uname, ok := flag.Value.(*unameValue); ok && !uname.has(field) {
			return uname.Set(field + "=" + text)
		}
	}
	return spare.Set(field + "=" + text)
}

func (l *loader) applyAccept(e entry) error {
	switch {
	case len(e.key) == 1 && e.shape == header:
		l.Accept, l.accepts = append(l.Accept, report.Accept{}), append(l.accepts, e.line)
		return nil
	case len(e.key) == 1 && len(e.words) == 0:
		return nil
	case len(l.Accept) == 0:
		return errors.New("begin each accepted leak with the line [[accept]]")
	}
	field, text, err := l.field("accept", e, []string{"variation", "source", "artifact", "member", "field", "reason"})
	if err != nil {
		return err
	}
	if err := l.once("accept."+field+strconv.Itoa(len(l.Accept)), field, e); err != nil {
		return err
	}
	switch entry := &l.Accept[len(l.Accept)-1]; field {
	case "variation":
		entry.Variation, err = parseChoice("variation", text, append(variations.Names(), report.Random, report.Unknown))
	case "artifact":
		entry.Artifact, err = parseGlob(text)
	case "source":
		entry.Source, err = parseGlob(text)
	case "member":
		entry.Member, err = parseGlob(text)
	case "field":
		entry.Field, err = parseText(text)
	default:
		entry.Reason = text
	}
	return err
}
