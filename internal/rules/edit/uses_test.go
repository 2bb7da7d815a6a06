package edit

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/internal/guard"
)

func TestAnyTextCanBeFollowed(t *testing.T) {
	words := strings.Split("x=|x|$x|$(x)|$(if |if |if(|[ |test |case |;|(|)|{|}|,|\"|\\|\n|\r\n|\t|return |def x|end|&&|#| ", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var text strings.Builder
		for range 1 + random.IntN(12) {
			text.WriteString(words[random.IntN(len(words))])
		}
		f := NewTree("").Add([]string{"a.sh", "Makefile", "a.py", "a.go", "a.rb"}[random.IntN(5)], text.String())
		at := f.Statement(f.Line(1 + random.IntN(2)).Start)
		if err := guard.Call(func() error { f.Conditions(at); f.Decisions(at); return nil }); err != nil {
			t.Fatalf("%s with %q: %v", f.Path, f.Text, err)
		}
	}
}
