package variations

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func here(t *testing.T) *Plan {
	host := Inspect("")
	host.FindLocale(t.Context(), "", "")
	return NewPlan(Request{Host: host, Vary: Names(), Scratch: "/scratch"})
}

func TestEachProbeSeesItsOwnVariationAndNoOther(t *testing.T) {
	plan := here(t)
	if confirmed, err := plan.Confirm(t.Context(), os.Environ(), t.TempDir()); err != nil || !slices.Equal(confirmed.Varied(), plan.Varied()) {
		t.Fatalf("%v:\n%s", err, confirmed)
	}
	for i, v := range table {
		if !plan.statuses[i].Varied || plan.choices[i].probe == "" {
			continue
		}
		broken := *plan
		broken.sides[i][1] = broken.sides[i][0]
		confirmed, err := broken.Confirm(t.Context(), os.Environ(), t.TempDir())
		if unseen, ok := errors.AsType[*UnseenError](err); !ok || !slices.Equal(unseen.Names, []string{v.name}) || confirmed.statuses[i].Varied {
			t.Errorf("with %s equal: %v", v.name, err)
		}
	}
}

func TestNothingIsVariedWhereTheSandboxCannotStart(t *testing.T) {
	plan := here(t)
	plan.root = t.TempDir()
	if confirmed, err := plan.Confirm(t.Context(), nil, t.TempDir()); err == nil || len(confirmed.Varied()) > 0 {
		t.Errorf("%v:\n%s", err, confirmed)
	}
}

func TestThirdLocalesHaveWhatThePairLacks(t *testing.T) {
	plan := here(t)
	var seen []string
	for _, round := range plan.Thirds(t.Context()) {
		command := exec.Command("sh", "-c", `locale charmap; printf 'z\nt\n' | sort; echo i | tr '[:lower:]' '[:upper:]'`)
		command.Env = plan.Values().With(round...).Setting(os.Environ()).Env
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatal(err)
		}
		seen = append(seen, strings.Join(strings.Fields(string(output)), " "))
	}
	if want := []string{"ANSI_X3.4-1968 t z I", "ISO-8859-1 z t I", "ISO-8859-9 t z \xdd"}; !slices.Equal(seen, want) {
		t.Errorf("got %q, want %q", seen, want)
	}
}
