package sandbox_test

import (
	"context"
	"log"
	"os"

	"github.com/sandrepro/sandrepro/sandbox"
)

func ExampleRun() {
	policy := sandbox.Policy{Name: "builder", Uname: map[string]string{"release": "6.1.0"}}
	command := sandbox.Command{Args: []string{"uname", "-nr"}, Stdout: os.Stdout}
	if _, err := sandbox.Run(context.Background(), policy, command); err != nil {
		log.Fatal(err)
	}
	// Output: builder 6.1.0
}
