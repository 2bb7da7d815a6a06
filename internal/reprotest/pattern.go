package reprotest

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// patterns are shell patterns, in the syntax of [path.Match].
type patterns []string

// parsePatterns splits text into words as a shell would. What was quoted matches
// only itself.
func parsePatterns(text string) (patterns, error) {
	var words patterns
	var word []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote && quote != 0:
			quote = 0
		case quote == '\'':
			word = append(word, literal(text[i:i+1])...)
		case c == '\\' && i+1 < len(text) && (quote == 0 || strings.IndexByte("\"\\$`", text[i+1]) >= 0):
			i++
			word = append(word, literal(text[i:i+1])...)
		case c == '$' || c == '`' || quote == 0 && strings.IndexByte(";&|<>()", c) >= 0:
			return nil, fmt.Errorf("the pattern %q holds %q, which is more than a file pattern: put it in single quotes", text, c)
		case quote != 0:
			word = append(word, literal(text[i:i+1])...)
		case c == '\'' || c == '"':
			quote = c
		case c == ' ' || c == '\t' || c == '\n':
			words, word = append(words, string(word)), nil
		case c == '!' && i > 0 && text[i-1] == '[':
			word = append(word, '^')
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("the pattern %q has a quote that is not closed", text)
	}
	words = slices.DeleteFunc(append(words, string(word)), func(word string) bool { return word == "" })
	for i, word := range words {
		words[i] = path.Clean(word)
		if _, err := path.Match(words[i], ""); err != nil {
			return nil, fmt.Errorf("%q is not a pattern: close its bracket, or quote it", word)
		}
		if !filepath.IsLocal(strings.TrimPrefix(words[i], "../")) || words[i] == "." || words[i] == ".." {
			return nil, fmt.Errorf("the pattern %q names nothing in or beside the source: make it relative to the source", word)
		}
		if strings.HasSuffix(word, "/") {
			words[i] += "/"
		}
	}
	return words, nil
}

// literal returns the pattern that matches only name.
func literal(name string) string {
	var pattern []byte
	for _, c := range []byte(name) {
		if strings.IndexByte(`*?[]\`, c) >= 0 {
			pattern = append(pattern, '\\')
		}
		pattern = append(pattern, c)
	}
	return string(pattern)
}

// within returns the patterns as seen from a folder in the one that they are relative to.
func (p patterns) within() (patterns, error) {
	var moved patterns
	for _, pattern := range p {
		if strings.HasPrefix(pattern, "../") {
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
		matches := expand(tree, pattern)
		if len(matches) == 0 {
			return nil, fmt.Errorf("no file matches the pattern %q: correct it", pattern)
		}
		paths = append(paths, matches...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// expand follows the shell in that a wildcard does not match a leading dot.
func expand(tree, pattern string) []string {
	paths := []string{"."}
	for part := range strings.SplitSeq(pattern, "/") {
		if part == ".." {
			paths = []string{".."}
			continue
		}
		if part == "" {
			return slices.DeleteFunc(paths, func(name string) bool {
				info, err := os.Stat(filepath.Join(tree, name))
				return err != nil || !info.IsDir()
			})
		}
		var deeper []string
		for _, folder := range paths {
			// What is not a readable folder holds no match.
			entries, _ := os.ReadDir(filepath.Join(tree, folder))
			for _, entry := range entries {
				name := entry.Name()
				isTree := folder == ".." && name == filepath.Base(tree)
				if matched, _ := path.Match(part, name); matched && !isTree && (name[0] != '.' || part[0] == '.') {
					deeper = append(deeper, path.Join(folder, name))
				}
			}
		}
		paths = deeper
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
		for _, old := range slices.DeleteFunc(expand(tree, pattern), func(old string) bool { return strings.HasPrefix(old, "../") }) {
			if err := root.RemoveAll(old); err != nil {
				return fmt.Errorf("cannot delete the old artifact %s from the copy of the source (%w): build into a real folder of the source", old, err)
			}
		}
	}
	return nil
}
