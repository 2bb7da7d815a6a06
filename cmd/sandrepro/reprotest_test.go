package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
)

// reprotest's builds have the network, so a job that downloads must go on working.
func TestReprotestGivesTheNetworkToABuildThatNeedsIt(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "a download") }))
	defer server.Close()
	download := `perl -MHTTP::Tiny -e '$r = HTTP::Tiny->new(no_proxy => "127.0.0.1")->get(shift); $r->{success} or die; print $r->{content}' ` + server.URL + " > out"
	output, err := exec.Command(installedProgram(), "reprotest", "--variations=time", "-s", t.TempDir(), download, "out").CombinedOutput()
	if err != nil || !strings.Contains(string(output), "run again with it") || !strings.Contains(string(output), "month and year were not varied") {
		t.Errorf("%v:\n%s", err, output)
	}
}
