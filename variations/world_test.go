//go:build cgo

package variations

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	seccomp "github.com/seccomp/libseccomp-golang"
	"golang.org/x/sys/unix"

	"github.com/sandrepro/sandrepro/sandbox"
)

// closedWorld returns each call and file of the manual's tables, with the variations that it belongs to.
func closedWorld(t *testing.T) map[string][]string {
	page, err := os.ReadFile("../docs/closed-world.md")
	if err != nil {
		t.Fatal(err)
	}
	world := map[string][]string{}
	for _, row := range regexp.MustCompile(`(?m)^\| ([A-Z\x60].*) \| (.*) \|$`).FindAllStringSubmatch(string(page), -1) {
		var names []string
		for part := range strings.SplitSeq(row[1], ", ") {
			if name, quoted := strings.CutPrefix(part, "`"); quoted {
				names = append(names, strings.TrimSuffix(name, "`"))
			}
		}
		if _, err := Select(names, nil); err != nil {
			t.Error(err)
		}
		for entry := range strings.FieldsSeq(row[2]) {
			if _, twice := world[entry]; twice {
				t.Errorf("%s is listed twice", entry)
			}
			world[entry] = names
		}
	}
	return world
}

func TestEverySystemCallHasAVariationOrAReason(t *testing.T) {
	const lastOfLinux61 = 450 // the sandbox refuses the later ones
	world, ending, count := closedWorld(t), regexp.MustCompile(`(32|(64_)?64|_time64)$`), 0
	for _, arch := range []seccomp.ScmpArch{seccomp.ArchAMD64, seccomp.ArchX86, seccomp.ArchARM64, seccomp.ArchARM} {
		for number := range seccomp.ScmpSyscall(lastOfLinux61 + 1) {
			name, err := number.GetNameByArch(arch)
			if err != nil {
				continue
			}
			if _, listed := world[ending.ReplaceAllString(name, "")]; !listed {
				t.Errorf("docs/closed-world.md lacks %s", name)
			}
			count++
		}
	}
	if count < 1400 {
		t.Errorf("libseccomp named only %d calls", count)
	}
}

func TestEachFileOfAVariationChangesWithIt(t *testing.T) {
	world := closedWorld(t)
	plan := NewPlan(Request{Host: Inspect(""), Vary: Names(), Scratch: t.TempDir(), Project: "widget"})
	var paths []string
	for path, names := range world {
		if path[0] == '/' && len(names) > 0 && unix.Access(path, unix.R_OK) == nil {
			paths = append(paths, path)
		}
	}
	read := func(second ...string) []string {
		var out strings.Builder
		setting := plan.Values(second...).Setting([]string{"PATH=/usr/bin:/bin"})
		command := sandbox.Command{Args: append([]string{"cksum"}, paths...), Env: setting.Env, Dir: "/", Stdout: &out}
		if trace, err := sandbox.Run(t.Context(), setting.Policy, command); err != nil || trace.ExitCode != 0 {
			t.Fatal(trace, err)
		}
		return strings.Split(out.String(), "\n")
	}
	first := read()
	for _, name := range plan.Varied() {
		second := read(name)
		for i, path := range paths {
			if slices.Contains(world[path], name) && first[i] == second[i] {
				t.Errorf("%s does not change %s", name, path)
			}
		}
	}
}
