package view

import "testing"

func TestNoDetourPassesOverAFact(t *testing.T) {
	for _, file := range factFiles {
		if (Plain{Starts: systemStarts(nil, nil)}).Holds(file.path) {
			t.Errorf("%s would be read unseen", file.path)
		}
	}
}
