package makefile

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const variables = "A = a.c d/b.c\nB := $(A)\nB += e.c\nN = A\nexport X ?= .h\n"

func TestTargetsAreSpeltAsMakeSpellsThem(t *testing.T) {
	for _, targets := range []string{
		"$A", "${B}", "$($(N))", "$(A:.c=$(X))", "$(B:%.c=out/%.o)", "$(addprefix o/,$(notdir $(A)))", "x$(UNSET)y",
		"$(addsuffix .o,$(basename $(B)))", "$(patsubst d/%,%,$(A))", "$(subst .c,.h,$(strip $(A)))", "$(foreach f,$(A),$(f).x \\\n y/$f)",
	} {
		oracle := exec.Command("make", "-sf", "-")
		oracle.Env, oracle.Stdin = []string{"PATH=/usr/bin:/bin"}, strings.NewReader(variables+"all:;@echo "+targets)
		want, err := oracle.Output()
		if got := Parse(nil, variables+targets+": in # a comment\n\ttouch $@\nidle: in\n").Targets(); err != nil || !slices.Equal(got, strings.Fields(string(want))) {
			t.Errorf("%s is %q, want %q (%v)", targets, got, want, err)
		}
	}
}

func TestCleaned(t *testing.T) {
	for text, want := range map[string]string{
		"clean:\n\t-$(RM) ./a \\\n\t*.o; echo b\ndistclean: clean\n\trm c":            "a *.o",
		"clean:: more\nmore: clean; test -z '$(F)' || rm -f $(F)\nF = a\nF := $(F) b": "a b",
		"clean:\nifdef A\n\trm a\nelse\n\trm b\nendif":                                "a b",
		"clean:; rm -rf a; rm --force b":                                              "a/** b",
		"define T\nclean:\n\trm a\nendef":                                             "",
		"GIVEN = a\nclean:; rm $(GIVEN)":                                              "b",
		"clean:; rm $(shell pwd)* $$dir":                                              "\x00* \x00dir",
	} {
		if got := Parse([]string{"make", "GIVEN=b"}, text).Cleaned(); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q cleans %q, want %q", text, got, want)
		}
	}
}

func TestConsidered(t *testing.T) {
	for text, want := range map[string]bool{
		"app: a.o\ndoc: x.1":                   false,
		"app: a.o\n%.o: %.c\ndoc: x.1":         false,
		".PHONY: doc\napp:\ndoc: x.1":          false,
		"app: doc\ndoc: man/x.1":               true,
		"app:\ngiven: x.1":                     true,
		"app:\nall: x.1":                       true,
		"app: A = b\ndoc: x.1":                 true,
		"app:\ndoc: x.1\n.DEFAULT_GOAL := doc": true,
		"app: x.html\n%.html: %.1":             true,
		"app: x.html\nx.html: %.html: %.1":     true,
		"app: x.html\n.1.html:;":               true,
		"app: $(shell ls)":                     true,
		"app: $(wildcard *.1)":                 true,
		"include a\napp:\n---\nincluded: x.1":  true,
	} {
		m := Parse([]string{"make", "given"}, strings.Split(text+"\nx.1:;", "---\n")...)
		if m.Considered()("x.1") != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestExpansionIsBounded(t *testing.T) {
	squaring := []string{"V0 = aaaaaaaaaaaaaaaa"}
	for i := range 30 {
		squaring = append(squaring, fmt.Sprintf("V%d = $(subst a,$(V%d),$(V%[2]d))", i+1, i))
	}
	if got := Parse(nil, strings.Join(squaring, "\n")+"\na:;\n$(V20):;").Targets(); !slices.Equal(got, []string{"a", unknown}) {
		t.Errorf("got %.20q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(variables + "clean $(foreach f,$(A),$(f:.c=.o)) $(: $(B)\n\trm $(A) ''")
	f.Fuzz(func(t *testing.T, text string) {
		m := Parse(nil, text)
		m.Considered()
		words := slices.Concat(m.Targets(), m.Cleaned())
		if slices.Contains(words, "") || len(strings.Join(words, "")) > 4*(maxExpansion+len(text)) {
			t.Errorf("got %d words, of which one is empty or too long", len(words))
		}
	})
}
