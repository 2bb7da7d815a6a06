package workspace

import (
	"strings"
	"testing"

	"github.com/sandrepro/sandrepro/sandbox"
)

func TestFetchersAreKnownByTheirCommands(t *testing.T) {
	for command, want := range map[string]bool{
		"node /usr/bin/npm ci": true, "node /a/npm-cli.js --silent install x": true, "node /a/yarn.js --frozen-lockfile": true,
		"node /a/yarn-4.1.0.cjs install": true, "pnpm i": true, "go mod vendor": true, "/bin/cargo vendor v": true, "wget x": true,
		"node /usr/bin/npm pack": false, "node /usr/bin/npm init": false, "yarn pack": false, "node install.js": false,
		"go build": false, "sh -c npm ci": false, "pip install x": false, "curl-config": false,
	} {
		trace := &sandbox.Trace{Files: []string{"/t/a"}, Processes: []sandbox.Process{
			{Args: strings.Fields(command), Accesses: []sandbox.Access{{Kind: sandbox.Wrote, From: -1}}},
		}}
		if isFetched := findFetched(trace); isFetched("/t/a") != want || isFetched("/t/b") {
			t.Errorf("%s: want %v", command, want)
		}
	}
}
