//go:build ignore

package main

import "os"

func main() {
	host, err := os.Hostname()
	if err != nil {
		panic(err)
	}
	if err := os.WriteFile("origin.txt", []byte("generated on "+host+"\n"), 0o644); err != nil {
		panic(err)
	}
}
