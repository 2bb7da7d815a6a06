package variations

import (
	"slices"
	"strings"
)

// Environment varies the variables that no build should depend on.
const Environment = "environment"

// The first variable is set on both sides, and the other on the second alone.
const sharedVariable, extraVariable = "SANDREPRO_CANARY", "ZEPHYR_LANTERN_HUE"

// runVariables name one run of a CI system, or its runner. What names the commit, the
// tag or the repository is an input, and stays. Those that are marked always belong to
// one system by their names, so the second build gets them on any machine. The rest may
// be a project's own, and are changed only where the caller has them.
var runVariables = [...]struct {
	names         string
	first, second string
	always        bool
}{
	{"GITHUB_RUN_ID GITHUB_RUN_NUMBER CI_JOB_ID CI_PIPELINE_ID CI_PIPELINE_IID", "6071934", "915837246", true},
	{"GITHUB_RUN_ATTEMPT BUILD_NUMBER BUILD_ID EXECUTOR_NUMBER CI_RUNNER_ID CI_CONCURRENT_ID CIRCLE_BUILD_NUM " +
		"TRAVIS_BUILD_NUMBER TRAVIS_BUILD_ID TRAVIS_JOB_ID TRAVIS_JOB_NUMBER BUILDKITE_BUILD_NUMBER BUILD_BUILDID BUILD_BUILDNUMBER " +
		"APPVEYOR_BUILD_NUMBER BITBUCKET_BUILD_NUMBER CIRRUS_BUILD_ID CIRRUS_TASK_ID CODEBUILD_BUILD_NUMBER DRONE_BUILD_NUMBER " +
		"CI_PIPELINE_NUMBER", "3862", "27419", false},
	{"RUNNER_NAME CI_RUNNER_DESCRIPTION NODE_NAME AGENT_NAME AGENT_MACHINENAME BUILDKITE_AGENT_NAME BUILD_TAG BUILD_DISPLAY_NAME " +
		"BUILDKITE_BUILD_ID BUILDKITE_JOB_ID CIRCLE_WORKFLOW_ID CODEBUILD_BUILD_ID INVOCATION_ID", "tarnhopper", "millrace-gantry", false},
	{"GITHUB_ACTOR GITHUB_TRIGGERING_ACTOR GITLAB_USER_LOGIN CIRCLE_USERNAME BUILD_USER_ID", "oxlipwright", "sedgewarbler-ci", false},
	{"BUILD_URL CI_JOB_URL CI_PIPELINE_URL CIRCLE_BUILD_URL BUILDKITE_BUILD_URL TRAVIS_BUILD_WEB_URL",
		"https://ferncroft.test/5203", "https://ci.marlpit.example/runs/88164", false},
	{"CI_JOB_STARTED_AT CI_PIPELINE_CREATED_AT", "2021-03-04T05:06:07Z", "2022-11-19T21:48:53Z", false},
}

var environment = variation{
	name:     Environment,
	summary:  "added variables, those that name a CI run or the terminal, and the order of all",
	widening: "changing what names a CI run or the terminal",
	choose: func(r Request) choice {
		first := variableSide([]field{{sharedVariable, "juniperling"}, {extraVariable, ""}})
		second := variableSide([]field{{sharedVariable, "cobalt-thistledown"}, {extraVariable, "ochreous"}})
		c := choice{probe: "echo $" + sharedVariable}
		if !r.mild(Environment) {
			first, second = first.and(runSide(false)), second.and(runSide(true)).and(side{apply: otherTerminal})
			// tput fails on a dumb terminal, which a sound build need not survive.
			c.thirds = fixed(variableSide([]field{{"TERM", "dumb"}}).and(first))
		}
		c.first, c.second = first, second.and(side{apply: func(s *Setting) {
			s.Env.SetAll(r.Second.Added)
			slices.Reverse(s.Env)
		}})
		return c
	},
}

// variableSide sets a variable for each field that has a value.
func variableSide(fields []field) side {
	return side{fields, func(s *Setting) {
		for _, f := range fields {
			if f.value != "" {
				s.Env.Set(f.name, f.value)
			}
		}
	}}
}

func runSide(second bool) side {
	return side{apply: func(s *Setting) {
		for _, run := range runVariables {
			for name := range strings.FieldsSeq(run.names) {
				switch {
				case !second:
					s.Env.replace(name, run.first)
				case run.always:
					s.Env.Set(name, run.second)
				default:
					s.Env.replace(name, run.second)
				}
			}
		}
	}}
}

// otherTerminal gives a terminal unlike the caller's, which the first build keeps. Both
// kinds are in the terminfo of a minimal system.
func otherTerminal(s *Setting) {
	for _, v := range []struct{ name, value, otherwise string }{
		{"TERM", "xterm-256color", "linux"}, {"COLUMNS", "137", "61"}, {"LINES", "53", "19"},
	} {
		own, _ := s.Env.Lookup(v.name)
		_, value := sides(own, v.otherwise, v.value)
		s.Env.Set(v.name, value)
	}
}

// and is a side with the fields and the effects of both.
func (a side) and(b side) side {
	return side{slices.Concat(a.fields, b.fields), func(s *Setting) {
		a.apply(s)
		b.apply(s)
	}}
}

// AmbientVariables names those of the caller's variables that the environment variation
// changes: the ones that name a CI run, a runner or the terminal.
func AmbientVariables() []string {
	names := []string{"TERM", "COLUMNS", "LINES"}
	for _, run := range runVariables {
		names = append(names, strings.Fields(run.names)...)
	}
	return names
}
