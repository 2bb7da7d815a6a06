package decode

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/blame/provenance"
	"github.com/sandrepro/sandrepro/sandbox"
)

// listedNames returns the first word of each name in the folders that a build listed.
func listedNames(build *provenance.Build) map[string]bool {
	names := map[string]bool{}
	seen := map[int32]bool{}
	for _, process := range build.Trace.Processes {
		for _, access := range process.Accesses {
			if access.Kind == sandbox.Listed && !seen[access.File] {
				seen[access.File] = true
				entries, _ := os.ReadDir(build.Real(build.Trace.Files[access.File])) // it may be gone
				for _, entry := range entries {
					for _, word := range wordList(entry.Name()) {
						names[strings.ToLower(word)] = true
					}
				}
			}
		}
	}
	return names
}

// reversesListing tells whether the moved words hold names from a listed folder,
// in order on the first side and in reverse on the second. Chance would do that
// to three names once in 36 times, so it takes four.
func reversesListing(moved []*change, listed map[string]bool) bool {
	const fewest = 4
	var names pair[[]string]
	for side := range names {
		var all []string
		count := map[string]int{}
		var last *hunk
		for _, c := range moved {
			if c.hunk != last {
				all, last = append(all, wordList(string(c.data[side]))...), c.hunk
			}
		}
		for _, word := range all {
			count[word]++
		}
		names[side] = slices.DeleteFunc(all, func(word string) bool { return count[word] > 1 || !listed[strings.ToLower(word)] })
	}
	position := map[string]int{}
	for i, name := range names[1] {
		position[name] = i
	}
	// A name of several words keeps them in order, so each step is either to the
	// next word or backwards, past all of the name before.
	blocks, start, previous := 0, len(names[1]), -2
	ceiling := start
	for _, name := range names[0] {
		at, ok := position[name]
		switch {
		case !ok:
			continue
		case at != previous+1:
			blocks, ceiling, start = blocks+1, start, at
		}
		if previous = at; at >= ceiling {
			return false
		}
	}
	return blocks >= fewest
}

// reversesMembers tells whether the members of each folder are sorted in the
// first list and in reverse in the second.
func reversesMembers(first, second []string) bool {
	compared := 0
	for side, members := range [...][]string{first, second} {
		previous := map[string]string{}
		for _, member := range members {
			folder, name := path.Split(strings.TrimSuffix(member, "/"))
			if before, ok := previous[folder]; ok && folder != "" || ok && len(previous) == 1 {
				if (before < name) != (side == 0) {
					return false
				}
				compared++
			}
			previous[folder] = name
		}
	}
	return compared >= 4
}
