package report

import (
	"strings"
	"testing"
)

func TestAnExcerptStartsWithAWholeEscape(t *testing.T) {
	for gap := range 4 {
		before := strings.Repeat("\x00", contextRoom) + strings.Repeat(" ", gap+1)
		if got, _ := excerpts(Place{First: before + "alder", Second: before + "basalt"}); !strings.HasPrefix(got.Before, `...\x00`) {
			t.Errorf("it starts with %s", got.Before)
		}
	}
}
