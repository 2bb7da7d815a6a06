// Command static prints what a static Go program learns of the machine.
package main

import (
	"fmt"
	"os"
	"runtime"
	"time"
)

func main() {
	start := time.Now().Round(0)
	<-time.After(20 * time.Millisecond)
	host, _ := os.Hostname()
	dir, _ := os.Open(".")
	names, _ := dir.Readdirnames(-1)
	// A redirected path must not be written over a goroutine's small stack.
	err := os.WriteFile("/tmp/static", nil, 0o600)
	fmt.Println(host, start.UTC().Year(), time.Now().Round(0).Sub(start) >= 20*time.Millisecond, runtime.NumCPU(), runtime.GOMAXPROCS(0), names, err)
}
