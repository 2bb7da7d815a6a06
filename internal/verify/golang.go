package verify

import (
	"debug/buildinfo"
	"debug/elf"
	"go/version"
	"io"
	"slices"
	"strings"
)

// goProgram is how a Go program was built, as variables for the go command.
type goProgram struct {
	env      []string
	revision string
}

func readGoProgram(info *buildinfo.BuildInfo, program io.ReaderAt) (p goProgram) {
	// Experiments follow the version, and no toolchain before 1.21 can be chosen.
	if release, _, _ := strings.Cut(info.GoVersion, " "); version.Compare(release, "go1.21.0") >= 0 {
		p.env = append(p.env, "GOTOOLCHAIN="+release)
	}
	flags := map[string]string{"-buildvcs": "false"}
	for _, setting := range info.Settings {
		switch key := setting.Key; {
		case key == "vcs":
			flags["-buildvcs"] = "true"
		case key == "vcs.revision" && strings.Trim(setting.Value, "0123456789abcdef") == "":
			p.revision = setting.Value
		case slices.Contains([]string{"-trimpath", "-tags", "-ldflags", "-gcflags", "-asmflags", "-race"}, key),
			key == "-buildmode" && setting.Value != "exe":
			flags[key] = setting.Value
		// The file is a stranger's, so no variable is taken that could name a program or a server.
		case slices.Contains([]string{"CGO_ENABLED", "GOOS", "GOARCH", "GOAMD64", "GO386", "GOARM", "GOARM64", "GOEXPERIMENT", "GOFIPS140"}, key):
			p.env = append(p.env, key+"="+setting.Value)
		}
	}
	// With -trimpath, go records no flags of the linker. The usual ones show in what the program lacks.
	if file, err := elf.NewFile(program); err == nil && flags["-ldflags"] == "" && file.Section(".debug_info") == nil {
		if flags["-ldflags"] = "-w"; file.Section(".symtab") == nil {
			flags["-ldflags"] = "-s -w"
		}
	}
	var words []string
	for name, value := range flags {
		// GOFLAGS knows both kinds of quote, and no escape.
		switch word := name + "=" + value; {
		case !strings.ContainsAny(word, " \t"):
			words = append(words, word)
		case strings.Contains(word, "'"):
			words = append(words, `"`+word+`"`)
		default:
			words = append(words, "'"+word+"'")
		}
	}
	slices.Sort(words)
	p.env = append(p.env, "GOFLAGS="+strings.Join(words, " "))
	return p
}

// sharedSettings returns what all the programs agree on. The rest, such as each one's system, is the command's to set.
func sharedSettings(programs []goProgram) (env []string, revision string) {
	for i, program := range programs {
		if i == 0 {
			env, revision = program.env, program.revision
		}
		env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return !slices.Contains(program.env, entry) })
		if program.revision != revision {
			revision = ""
		}
	}
	return env, revision
}
