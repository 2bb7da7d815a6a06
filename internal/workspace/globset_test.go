package workspace

import "testing"

func TestGlobSetAnswersAsItsGlobsDo(t *testing.T) {
	for _, g := range []glob{"a", "a/b.c", "a/**", "a/b/**", "**", "*", "a/*.c", "*/**", "a[1].c", "{a,b}", "/**", "../a/**"} {
		for _, name := range []string{"a", "b", "ab", "a/b", "a/b.c", "a/b/c", "b/a", "a1.c", "a[1].c"} {
			if got, want := newGlobSet(globs{g}).name(name), g.names(name); got != want {
				t.Errorf("%s names %s: got %v, want %v", g, name, got, want)
			}
		}
	}
}
