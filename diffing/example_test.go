package diffing_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/sandrepro/sandrepro/diffing"
)

func ExampleCompare() {
	result, err := diffing.Compare(context.Background(), "testdata/first.tar.gz", "testdata/second.tar.gz", diffing.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range result.Files[0].Differences {
		if d.Kind == diffing.Text {
			fmt.Printf("%v: %s became %s\n", d.Inside, d.First.Changed(), d.Second.Changed())
		}
	}
	if err := result.WriteText(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [app/build-info]: alder became basalt
	// testdata/first.tar.gz and testdata/second.tar.gz
	//   app/: tar mtime, and 1 more like it
	//     - 2023-11-14 22:13:20
	//     + 2024-03-09 16:00:00
	//   app/build-info: line 2
	//     - host=alder
	//     + host=basalt
	//   following from that:
	//     size
}
