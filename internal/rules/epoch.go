package rules

import (
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/rules/edit"
)

// An edit takes the time from SOURCE_DATE_EPOCH, else from the last commit, else from a
// constant. This file spells that in each language.

const epochRemark = "A fixed date keeps the output reproducible."

func definesEpoch(f *edit.File) bool {
	return f.Has(`^(?:(?:export )?` + epochName + `|my \$source_date_epoch|(?:const|def) sourceDateEpoch) *[:?]?=|^include /usr/share/dpkg/(?:pkg-info|default)\.mk|^func sourceDateEpoch\(`)
}

func isGNUMakefile(f *edit.File) bool {
	return !matches(`\.(?:am|in)$`, f.Path) && (matches(`GNUmakefile$|^debian/rules$`, f.Path) ||
		f.Has(`\$[({](?:shell|wildcard|patsubst|CURDIR)\b|^ifn?(?:eq|def)\b|^\S*%\S*:|^\w+\s*:=|^export `))
}

func (s *site) constant() string { return strconv.FormatInt(s.project.Epoch, 10) }

// fallback is a shell command that prints the time where the variable is not set.
func (s *site) fallback() string { return lastCommit + " 2>/dev/null || echo " + s.constant() }

// shellEpoch needs no definition.
func (s *site) shellEpoch() string { return "${" + epochName + ":-$(" + s.fallback() + ")}" }

// epoch returns the time in seconds as an expression of a file's language, and sees to its definition.
func (s *site) epoch(f *edit.File) string {
	lenient, installable := map[string]string{
		"shell":      "${" + epochName + ":-$(date +%s)}",
		"python":     `{import os}{import time}int(os.environ.get("` + epochName + `", time.time()))`,
		"perl":       `($ENV{` + epochName + `} // time)`,
		"ruby":       `ENV.fetch("` + epochName + `", Time.now).to_i`,
		"javascript": `(process.env.` + epochName + ` ?? Date.now() / 1000)`,
	}[string(f.Language)]
	if s.timed = installable && !isAutoconf(f); s.timed && s.lenient {
		return s.fill(lenient, nil)
	}
	name, lines := s.definition(f)
	if len(lines) == 0 || definesEpoch(f) && (f.Language != mk || name == "$("+epochName+")") {
		return name
	}
	s.later = append(s.later, func() {
		// Imports that the edit asked for go in first.
		s.later = append(s.later, func() { s.define(f, name, lines) })
	})
	return name
}

func (s *site) define(f *edit.File, name string, lines []string) {
	at, remark := f.Top(), "# "
	switch f.Language {
	case golang:
		at = len(f.Text)
		lines = append(list("// sourceDateEpoch returns a fixed date, which keeps the output reproducible."), lines...)
	case js, java:
		remark = "// "
		fallthrough
	default:
		lines = append(list(remark+epochRemark), lines...)
	}
	// Gradle allows nothing before its plugins, and autoconf nothing before AC_INIT.
	if first := strings.Index(f.Text, name); f.Language == java || isAutoconf(f) {
		at = f.Statement(first).Start
		if blocks := f.FindText(edit.Span{End: at + 1}, `(?m)^[A-Za-z]`); f.Language == java && len(blocks) > 0 {
			at = blocks[len(blocks)-1].Start
		}
	}
	if !f.Has(`^BUILD_EPOCH =`) && (!definesEpoch(f) || name == "$(BUILD_EPOCH)") {
		paragraph(f, at, lines...)
	}
}

// definition returns the name by which a file knows the time, and the lines that give it that.
func (s *site) definition(f *edit.File) (name string, lines []string) {
	switch f.Language {
	case sh:
		if isAutoconf(f) && !matches(`^\w+=`, f.In(s.at)) {
			return s.shellEpoch(), nil
		}
		return "$" + epochName, list(epochName + "=" + s.shellEpoch())
	case mk:
		if f.Path == "debian/rules" {
			return "$(" + epochName + ")", list("include /usr/share/dpkg/pkg-info.mk")
		}
		if isGNUMakefile(f) || definesEpoch(f) {
			return "$(" + epochName + ")", list(s.gnuEpoch())
		}
		return "$(BUILD_EPOCH)", list("BUILD_EPOCH = " + strings.ReplaceAll(s.shellEpoch(), "$", "$$"))
	case python:
		s.later = append(s.later, func() { f.Import("os") })
		return epochName, list(
			epochName+" = int(", s.styled("\tos.environ.get(\""+epochName+`")`),
			s.styled("\tor os.popen(\""+lastCommit+` 2>/dev/null").read()`), "\tor "+s.constant(), ")",
		)
	case perl:
		return "$source_date_epoch", list(
			"my $source_date_epoch = $ENV{"+epochName+"}", "\t// (`"+lastCommit+" 2>/dev/null` =~ /(\\d+)/ ? $1 : "+s.constant()+");",
		)
	case ruby:
		value := s.styled(`Integer(ENV["` + epochName + `"] || ` + "`" + s.fallback() + "`)")
		// A line at the top of a template would be text.
		if strings.HasSuffix(f.Path, ".erb") {
			return value, nil
		}
		return epochName, list(epochName + " = " + value)
	case js:
		load := `require("child_process")`
		if f.Has(`^import `) {
			load = `(await import("node:child_process"))`
		}
		return "sourceDateEpoch", list(
			"const sourceDateEpoch = Number(", "\tprocess.env."+epochName+" ||",
			s.styled("\t"+load+`.spawnSync("git", ["log", "-1", "--format=%ct"], { encoding: "utf8" }).stdout ||`), "\t"+s.constant()+");",
		)
	case golang:
		for _, name := range list("os", "os/exec", "strconv", "strings") {
			s.need(name)
		}
		return "sourceDateEpoch()", list(
			"func sourceDateEpoch() int64 {", "\ttext := os.Getenv(\""+epochName+`")`, "\tif text == \"\" {",
			"\t\tout, _ := exec.Command(\"git\", \"log\", \"-1\", \"--format=%ct\").Output()", "\t\ttext = strings.TrimSpace(string(out))", "\t}",
			"\tif seconds, err := strconv.ParseInt(text, 10, 64); err == nil {", "\t\treturn seconds", "\t}", "\treturn "+s.constant(), "}",
		)
	case java:
		return "sourceDateEpoch", list(
			"def commitTime = { try { '"+lastCommit+"'.execute(null, projectDir).text.trim() } catch (IOException noGit) { '' } }",
			"def sourceDateEpoch = (System.getenv('"+epochName+"') ?: commitTime() ?: '"+s.constant()+"').toLong()",
		)
	}
	return s.shellEpoch(), nil
}

// withEpoch fills {epoch} into a word of a command.
func (s *site) withEpoch(command edit.Command, word string) string {
	switch f := s.file; {
	case f.Language == perl:
		return strings.NewReplacer("@", `\@`, "{epoch}", strings.NewReplacer("($", "@{[ $", "time)", "time ]}").Replace(s.epoch(f))).Replace(word)
	case f.Language == ruby:
		return strings.ReplaceAll(word, "{epoch}", "#{"+s.epoch(f)+"}")
	case command.Foreign():
		return strings.ReplaceAll(word, "{epoch}", s.shellEpoch())
	}
	return strings.ReplaceAll(word, "{epoch}", s.epoch(s.file))
}

// exportingEpoch sets the variable for the tools that obey it.
func exportingEpoch(s *site) {
	f := s.driver()
	switch {
	case f == nil || s.project.HasEpoch || f.Has(`^export .*\b`+epochName+`\b`):
	case definesEpoch(f):
		if at := f.FindText(f.All(), `(?m)^`+epochName+` *[:?]?=`); len(at) > 0 {
			f.After(f.Statement(at[0].Start), "export "+epochName)
		}
	case f.Language == mk && s.promoteEpoch(f):
		s.later = append(s.later, func() { exportingEpoch(s) })
	case f.Language == mk:
		paragraph(f, f.Top(), "# "+epochRemark, s.gnuEpoch(), "export "+epochName)
	default:
		paragraph(f, f.Top(), "# "+epochRemark, epochName+"="+s.shellEpoch(), "export "+epochName)
	}
}

// promoteEpoch turns an earlier edit's definition for any make into GNU make's, which can be exported.
func (s *site) promoteEpoch(f *edit.File) bool {
	portable := f.FindText(f.All(), `(?m)^BUILD_EPOCH = \$\$\{`+epochName)
	if len(portable) == 0 {
		return false
	}
	f.Replace(f.Statement(portable[0].Start), s.gnuEpoch())
	for _, use := range f.FindText(f.All(), `\$\(BUILD_EPOCH\)`) {
		f.Replace(use.Span, "$("+epochName+")")
	}
	return true
}

func (s *site) gnuEpoch() string { return epochName + " ?= $(shell " + s.fallback() + ")" }

// cmakeEpoch returns the lines that set the variable in CMake's own environment.
func (s *site) cmakeEpoch(f *edit.File) []string {
	if f.Has(`set\(ENV\{` + epochName) {
		return nil
	}
	return list(
		"# "+epochRemark, "if(NOT DEFINED ENV{"+epochName+"})",
		"\texecute_process(COMMAND "+lastCommit+` WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}"`,
		"\t\tOUTPUT_VARIABLE commit_time OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)",
		"\tif(NOT commit_time)", "\t\tset(commit_time "+s.constant()+")", "\tendif()",
		"\tset(ENV{"+epochName+`} "${commit_time}")`, "endif()",
	)
}
