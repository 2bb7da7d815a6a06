package check_test

import (
	"context"
	"fmt"

	"github.com/sandrepro/sandrepro/check"
)

func ExampleRun() {
	spec := check.Spec{Source: "testdata/stamp", Command: []string{"sh", "build.sh"}, Vary: []string{"kernel", "umask"}}
	r := check.Run(context.Background(), spec, check.Observer{})
	fmt.Println(r.Verdict)
	for _, finding := range r.Findings {
		fmt.Printf("%s at %s:%d\n", finding.Variation, finding.Source.Path, finding.Source.Line)
	}
	// Output:
	// unreproducible
	// kernel at build.sh:2
}
