package confine

import "testing"

func TestOnlyKernelsBefore510AreTooOld(t *testing.T) {
	for release, old := range map[string]bool{
		"4.18.0-553.el8_10.x86_64": true, "5.4.0-216-generic": true, "5.9.16": true,
		"5.10.0-32-amd64": false, "5.14.0-503.el9.x86_64": false, "6.1.0": false, "": false,
	} {
		if err := TooOld(release); (err != nil) != old {
			t.Errorf("%q: %v", release, err)
		}
	}
}
