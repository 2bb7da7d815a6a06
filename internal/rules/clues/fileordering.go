package clues

import "github.com/sandrepro/sandrepro/sandbox"

func fileOrderingClues() Clues {
	sorted := func(hint string) Reader { return Reader{Unless: `\bsort(?:ed)?\b`, Hint: hint} }
	const feed = "Give it a sorted list of files: find . | LC_ALL=C sort | "
	return Clues{
		Summary:   "the order of a folder listing reached the output",
		Hint:      "Sort the listing before using it.",
		Unprinted: true,
		Facts:     sandbox.SawListing,
		Cures:     list("sort"),
		Commands: []Command{
			{Programs: list("find"), Reader: Reader{
				Unless: `\bsort\b|(?:-exec|xargs)(?: -\w+)* (?:touch|chmod|chown|rm|strip)\b| -delete\b`,
				Hint:   "Pipe find through LC_ALL=C sort, or in a makefile wrap it in $(sort ...).",
			}},
			{Programs: list("ls"), Args: ` -[a-zA-Z0-9]*[Uf]| --sort=none`, Reader: sorted("Use LC_ALL=C ls without -U or -f.")},
			{Programs: list("grep", "du"), Reader: sorted("Pipe its output through LC_ALL=C sort.")},
			{Programs: list("tar"), Reader: Reader{Unless: `--sort=name`, Hint: "Pass --sort=name to tar."}},
			{Programs: list("bsdtar"), Reader: Reader{Hint: feed + "bsdtar -n -T - ..."}},
			{Programs: list("zip"), Reader: Reader{Hint: feed + "zip -X -@ ..."}},
			{Programs: list("jar"), Reader: Reader{Hint: "Name the files to jar in sorted order, or use JDK 17.0.3 or later."}},
		},
		Calls: []Call{
			{In: list(Python), Pattern: `\b(?:listdir|scandir|iterdir|[ir]?glob)\(`, Reader: sorted("Wrap the listing in sorted().")},
			{In: list(Python), Pattern: `\bf?walk\(`, Reader: sorted("Sort dirs in place in the loop over os.walk, and iterate over sorted(files).")},
			{In: list(Go), Pattern: `\.Readdir(?:names)?\(|\.ReadDir\(-?\d`, Reader: Reader{Hint: "Sort the names with slices.Sort, or use os.ReadDir, which sorts."}},
			{In: list(Rust), Pattern: `\bread_dir\(|\bWalkDir::new\(`, Reader: sorted("Collect the entries in a Vec and sort it.")},
			{In: list(C), Pattern: `\b(?:readdir(?:64|_r)?|n?ftw|fts_read)\s*\(|directory_iterator\b`, Reader: Reader{Hint: "Use scandir with a comparison by strcmp."}},
			{In: list(Perl), Pattern: `\breaddir\b|\bfind(?:depth)?\s*\(`, Reader: sorted("Use sort readdir, or give File::Find preprocess => sub { sort @_ }.")},
			{In: list(JavaScript), Pattern: `\b(?:opendir|readdir|glob)(?:Sync)?\(`, Reader: sorted("Call sort() on the names.")},
			{In: list(Java), Pattern: `\.list(?:Files)?\(|\bFiles\.(?:walk|find|newDirectoryStream)`, Reader: sorted("Sort the files with Arrays.sort or Stream.sorted.")},
			{In: list(Ruby), Pattern: `\bDir\.(?:entries|children|each_child|foreach)\b`, Reader: sorted("Call sort on the names.")},
			{In: list(PHP), Pattern: `\breaddir\(|(?:Directory|Filesystem)Iterator\(|\b(?:GLOB_NOSORT|SCANDIR_SORT_NONE)\b`, Reader: Reader{Hint: "Use scandir or glob, which sort."}},
			{In: list(Tcl), Pattern: `\[glob\b`, Reader: Reader{Unless: `\blsort\b`, Hint: "Wrap glob in lsort."}},
			{In: list(Lua, Other), Pattern: `\blfs\.dir\(|\b(?:readdir|listFiles|getDirectoryContents|listDirectory)\b\s*[("]`, Reader: sorted("")},
			{In: list(Make), Pattern: `\$[({]wildcard\b`, Reader: Reader{Unless: `\bsort\b`, Weak: true, Hint: "Wrap $(wildcard ...) in $(sort ...)."}},
			{In: list(CMake), Pattern: cmakeArchive, Silent: true, Reader: Reader{Formats: list("tar", "zip"), Hint: "Name the files in sorted order instead of their folder."}},
		},
	}
}
