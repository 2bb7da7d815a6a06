package reprotest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/internal/bisect"
	"github.com/sandrepro/sandrepro/variations"
)

// The parameters that reprotest's variations take.
const (
	paramVariables     = "environment.variables"
	paramUsers         = "user_group.available"
	paramFakeTimes     = "time.faketimes"
	paramAutoFakeTimes = "time.auto_faketimes"
	paramLocales       = "locales.locale"
	paramUseSudo       = "domain_host.use_sudo"
	paramPath          = "build_path.path"
	paramCPUs          = "num_cpus.cpus"
)

// defaultParams has every parameter. Each is an ordered set, but for use_sudo and path.
func defaultParams() map[string][]string {
	return map[string][]string{
		paramVariables: {"REPROTEST_CAPTURE_ENVIRONMENT"},
		paramUsers:     nil, paramFakeTimes: nil, paramAutoFakeTimes: nil, paramLocales: nil, paramUseSudo: nil, paramPath: nil, paramCPUs: nil,
	}
}

// reprotestsOwn names the variations that "all" stands for. A job that has passed
// under reprotest must not fail here for one that it never asked for.
func reprotestsOwn() []string {
	return []string{
		variations.Environment, variations.BuildPath, variations.Kernel, variations.ASLR, variations.NumCPUs,
		variations.Time, variations.UserGroup, variations.FileOrdering, variations.DomainHost, variations.Home,
		variations.Locales, variations.ExecPath, variations.Timezone, variations.Umask,
	}
}

// spec is a set of variations with their parameters.
type spec struct {
	on     map[string]bool
	params map[string][]string
}

// parseSpec applies lists of actions, such as "+all,-time", to the empty set.
func parseSpec(lists ...string) (spec, error) {
	s := spec{map[string]bool{}, defaultParams()}
	for _, list := range lists {
		// A config file has an action on each line.
		for action := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' || c == '\n' }) {
			if err := s.apply(strings.TrimSpace(action)); err != nil {
				return spec{}, err
			}
		}
	}
	if len(s.names()) == 0 {
		return spec{}, fmt.Errorf("%q leaves no variation on, so the builds would prove nothing: "+
			"--variations starts from none, so take one away with --vary=-NAME", strings.Join(lists, ","))
	}
	return s, nil
}

func (s spec) names() []string {
	return slices.DeleteFunc(variations.Names(), func(name string) bool { return !s.on[name] })
}

func (s spec) apply(action string) error {
	switch at := strings.IndexAny(action, "+-@="); {
	case action == "":
		return nil
	case at < 0:
		return s.toggle('+', action)
	case at == 0 && action[0] != '=':
		return s.toggle(action[0], action[1:])
	default:
		return s.assign(strings.TrimSpace(action[:at]), action[at:])
	}
}

// toggle applies +name, -name or @name. The last two forget the parameters.
func (s spec) toggle(operator byte, name string) error {
	var names []string
	switch {
	case name == "all" && operator == '-':
		names = variations.Names()
	case name == "all":
		names = reprotestsOwn()
	case name == "extra":
		names = bisect.Without(variations.Names(), reprotestsOwn())
	default:
		var err error
		if names, err = variations.Select([]string{name}, nil); err != nil {
			return err
		}
	}
	for _, name := range names {
		s.on[name] = operator != '-'
		for param, value := range defaultParams() {
			if operator != '+' && strings.HasPrefix(param, name+".") {
				s.params[param] = value
			}
		}
	}
	return nil
}

// assign changes a parameter, which also turns its variation on.
func (s spec) assign(param, change string) error {
	old, known := s.params[param]
	if !known {
		return fmt.Errorf("%q is neither a variation nor a parameter: the parameters are %s",
			param+change, strings.Join(slices.Sorted(maps.Keys(s.params)), ", "))
	}
	operator, operand, _ := strings.Cut(change, "=")
	values := strings.FieldsFunc(operand, func(c rune) bool { return c == ';' })
	_, notNumber := strconv.Atoi(operand)
	switch {
	case param == paramUseSudo && (change == "++" || change == "--"):
		values = []string{change}
	case len(values) == 0 || !slices.Contains([]string{"", "+", "-"}, operator):
		return fmt.Errorf("cannot read %q: write %s=VALUE, += or -=", param+change, param)
	case param == paramUseSudo && notNumber != nil:
		return fmt.Errorf("%s takes a number, not %q", param, operand)
	case param == paramPath && (operator != "" || !filepath.IsAbs(operand)):
		return fmt.Errorf("cannot read %q: write %s=/AN/ABSOLUTE/PATH", param+change, param)
	case param == paramPath:
		values = []string{filepath.Clean(operand)}
	case operator == "+":
		values = slices.Concat(old, bisect.Without(values, old))
	case operator == "-":
		values = bisect.Without(old, values)
	}
	name, _, _ := strings.Cut(param, ".")
	s.on[name], s.params[param] = true, values
	return nil
}
