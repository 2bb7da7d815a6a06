package report_test

import (
	"fmt"
	"log"
	"os"

	"github.com/sandrepro/sandrepro/report"
)

func Example() {
	r := &report.Report{
		Verdict:   report.Unreproducible,
		Artifacts: []report.Artifact{{Path: "out/about.txt", Status: report.Different}},
		Findings: []report.Finding{{
			Variation: "domain_host",
			Fields:    []string{"nodename"},
			Places:    []report.Place{{Artifact: "out/about.txt", Line: 1, First: "alder", Second: "basalt"}},
			Source:    &report.Source{Path: "build.sh", Line: 2, Text: "hostname > out/about.txt", Proven: true},
		}},
	}
	if err := report.Text(os.Stdout, r, false); err != nil {
		log.Fatal(err)
	}
	// Output:
	// not reproducible: 1 of 1 artifact differs, 1 cause
	//
	// domain_host: nodename is in the output
	//   --> build.sh:2
	//     2 | hostname > out/about.txt
	//   reaches  out/about.txt:1
	//   first    alder
	//   second   basalt
}

func ExampleMasker() {
	masker := report.NewMasker([]string{"DEPLOY_TOKEN=tr0ub4dor", "USER=alder"})
	fmt.Println(masker.Text("alder logs in with tr0ub4dor"))
	// Output: alder logs in with ***
}
