package reprotest

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"
)

// patterns are words of the shell that stand for files, as they were typed.
type patterns []string

// parsePatterns splits text into words as a shell would.
func parsePatterns(text string) (words patterns, err error) {
	for word, err := range syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).WordsSeq(strings.NewReader(text)) {
		if err != nil {
			return nil, fmt.Errorf("%q is more than file patterns (%w): quote what is part of a name", text, err)
		}
		typed := text[word.Pos().Offset():word.End().Offset()]
		// A command substitution is an error without a way to run it, as is a variable where none is set.
		glob, err := expand.Pattern(&expand.Config{NoUnset: true}, word)
		if _, unclosed := path.Match(glob, ""); err != nil || unclosed != nil {
			return nil, fmt.Errorf("%q is no plain file pattern: close its bracket, or put it in single quotes", typed)
		}
		if glob = path.Clean(glob); !filepath.IsLocal(strings.TrimPrefix(glob, "../")) || glob == "." || glob == ".." {
			return nil, fmt.Errorf("the pattern %q names nothing in or beside the source: make it relative to the source", typed)
		}
		words = append(words, typed)
	}
	return words, nil
}

// within returns the patterns as seen from a folder in the one that they are relative to.
func (p patterns) within() (patterns, error) {
	var moved patterns
	for _, pattern := range p {
		if name, _ := shell.Split(pattern); !filepath.IsLocal(strings.Join(name, "")) {
			return nil, fmt.Errorf("the pattern %q is above the .dsc, where nothing is built: leave out the ../", pattern)
		}
		moved = append(moved, "../"+pattern)
	}
	return moved, nil
}

// match lists the paths, relative to tree, that the patterns match. As for
// reprotest, it is an error if one of them matches nothing.
func (p patterns) match(tree string) ([]string, error) {
	var paths []string
	for _, pattern := range p {
		found := matches(tree, pattern)
		if len(found) == 0 {
			return nil, fmt.Errorf("no file matches the pattern %q: correct it", pattern)
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// matches lists what a pattern stands for in a shell whose folder is tree, but for the tree itself.
func matches(tree, pattern string) (paths []string) {
	for word := range syntax.NewParser().WordsSeq(strings.NewReader(pattern)) {
		names, _ := expand.Fields(&expand.Config{Env: expand.ListEnviron("PWD=" + tree), ReadDir2: os.ReadDir}, word)
		for _, name := range names {
			_, err := os.Lstat(tree + "/" + name)
			if name = path.Clean(name); err == nil && name != "../"+filepath.Base(tree) && filepath.IsLocal(strings.TrimPrefix(name, "../")) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// remove deletes the matches from a copy of the source, so that none is left from
// an earlier build. It follows no link out of the copy.
func (p patterns) remove(tree string) error {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, pattern := range p {
		// Beside a fresh copy there is nothing to delete.
		for _, old := range slices.DeleteFunc(matches(tree, pattern), func(old string) bool { return strings.HasPrefix(old, "../") }) {
			if err := root.RemoveAll(old); err != nil {
				return fmt.Errorf("cannot delete the old artifact %s from the copy of the source (%w): build into a real folder of the source", old, err)
			}
		}
	}
	return nil
}
