package reprotest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// setting is one key of an INI file, with a line for each line of its value.
type setting struct {
	line   int
	key    string
	values []string
}

// readConfig turns a config file into the flags that it stands for.
func readConfig(path string, flags *pflag.FlagSet) ([]string, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, ".reprotestrc")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config file (%w): create it, or leave out -f", err)
	}
	argv, err := configFlags(string(text), flags)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	return argv, nil
}

// configFlags tries each value on flags, and returns errors that begin with their line's number.
func configFlags(text string, flags *pflag.FlagSet) ([]string, error) {
	settings, err := parseINI(text)
	if err != nil {
		return nil, err
	}
	var argv []string
	for _, s := range settings {
		flag := flags.Lookup(s.key)
		if flag == nil || flag.Name != s.key || s.key == "config-file" || s.key == "help" {
			return nil, fmt.Errorf("%d: unknown key %q: use the name of a flag", s.line, s.key)
		}
		values := []string{strings.Join(s.values, "\n")}
		if flag.Value.Type() == "stringArray" {
			values = s.values
		}
		for _, value := range values {
			if strings.Contains(strings.ReplaceAll(value, "%%", ""), "%(") {
				return nil, fmt.Errorf("%d: %s refers to another key with %%(...)s: write the value out", s.line, s.key)
			}
			if truth, ok := iniBoolean(value); ok && flag.Value.Type() == "bool" {
				value = truth
			}
			if err := flag.Value.Set(value); err != nil {
				return nil, fmt.Errorf("%d: %.100q is no %s, as %s needs: quotes and comments count as part of a value", s.line, value, flag.Value.Type(), s.key)
			}
			argv = append(argv, "--"+s.key+"="+strings.ReplaceAll(value, "%%", "%"))
		}
	}
	return argv, nil
}

func iniBoolean(value string) (string, bool) {
	truth, ok := map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}[strings.ToLower(value)]
	return truth, ok
}

// parseINI reads the dialect of Python's configparser, in which a line that is
// indented deeper than its key goes on with the value.
func parseINI(text string) ([]setting, error) {
	var settings []setting
	inSection, keyIndent := false, -1
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	for i, raw := range strings.Split(text, "\n") {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		separator := strings.IndexAny(line, "=:")
		switch {
		case strings.ContainsRune(line, 0):
			return nil, fmt.Errorf("%d: the file is not UTF-8 text: save it as that", i+1)
		case line == "" || line[0] == '#' || line[0] == ';':
		case keyIndent >= 0 && indent > keyIndent:
			last := &settings[len(settings)-1]
			last.values = append(last.values, line)
		case line[0] == '[':
			name, _, _ := strings.Cut(strings.ToLower(line[1:]), "]")
			if !slices.Contains([]string{"basics", "basic", "diff", "advanced"}, strings.TrimSuffix(strings.TrimSpace(name), " options")) {
				return nil, fmt.Errorf("%d: unknown section %.100q: use [basics], [diff] or [advanced]", i+1, name)
			}
			inSection, keyIndent = true, -1
		case separator <= 0:
			return nil, fmt.Errorf("%d: %.100q is not KEY = VALUE: indent it if it goes on with the value above", i+1, line)
		case !inSection:
			return nil, fmt.Errorf("%d: a key stands before any section: put [basics] above it", i+1)
		default:
			s := setting{line: i + 1, key: strings.ReplaceAll(strings.ToLower(strings.TrimSpace(line[:separator])), "_", "-")}
			if value := strings.TrimSpace(line[separator+1:]); value != "" {
				s.values = []string{value}
			}
			settings, keyIndent = append(settings, s), indent
		}
	}
	return settings, nil
}
