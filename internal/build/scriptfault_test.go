package build

import (
	"strings"
	"testing"
)

func TestComplaintsOfShellsAndMake(t *testing.T) {
	for line, want := range map[string]string{
		"./build.sh: 3: protoc: not found":                                "protoc",
		"build.sh: line 3: protoc: command not found":                     "protoc",
		"make[1]: protoc: No such file or directory":                      "protoc",
		"make: ./gen.sh: Permission denied":                               "./gen.sh",
		"bash: line 1: ./gen.sh: cannot execute: required file not found": "./gen.sh",
		"cat: notes: No such file or directory":                           "",
		"cp: cannot create 'x': Permission denied":                        "",
		"checking for bison: not found":                                   "",
		"error: package foo: not found":                                   "",
	} {
		if got := complainedOf(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestTailKeepsWholeLastLines(t *testing.T) {
	var end tail
	for range 10 * tailSize / 100 {
		_, _ = end.Write([]byte(strings.Repeat("x", 99) + "\n"))
	}
	_, _ = end.Write([]byte("last"))
	text := end.String()
	if len(text) > 2*tailSize || len(text)%100 != len("last") || !strings.HasSuffix(text, "x\nlast") {
		t.Errorf("kept %d bytes", len(text))
	}
}
