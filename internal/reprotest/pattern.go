package reprotest

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// patterns are shell patterns, in the syntax of [path.Match].
type patterns []string

// parsePatterns splits text into words as a shell would. What was quoted matches
// only itself.
func parsePatterns(text string) (patterns, error) {
	var words patterns
	for word, err := range syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).WordsSeq(strings.NewReader(text)) {
		pattern, plain := "", false
		if err == nil {
			pattern, plain = patternOf(word.Parts, false)
		}
		if !plain {
			return nil, fmt.Errorf("%q is more than file patterns: close its quotes, and put what a shell would run or expand in single ones", text)
		}
		if pattern != "" {
			words = append(words, pattern)
		}
	}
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

// patternOf joins the parts of a word, if none of them is an expansion.
func patternOf(parts []syntax.WordPart, quoted bool) (pattern string, plain bool) {
	for _, part := range parts {
		text, plain := "", true
		switch part := part.(type) {
		case *syntax.Lit:
			if text = strings.ReplaceAll(part.Value, "[!", "[^"); quoted {
				text = literal(strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, "$", "\\`", "`").Replace(part.Value))
			}
		case *syntax.SglQuoted:
			text = literal(part.Value)
		case *syntax.DblQuoted:
			text, plain = patternOf(part.Parts, true)
		default:
			plain = false
		}
		if pattern += text; !plain {
			return "", false
		}
	}
	return pattern, true
}

// literal returns the pattern that matches only name.
func literal(name string) string {
	return strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, `\`, `\\`).Replace(name)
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
