package batch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sandrepro/sandrepro/internal/batch/site"
	"github.com/sandrepro/sandrepro/report"
)

// Status counts the subjects by their latest result, and the jobs in the queue.
type Status struct {
	Subjects int `json:"subjects"`
	site.Tally
	// ErrorKinds divides CouldNotTell.
	ErrorKinds map[report.ErrorKind]int `json:"error_kinds"`
	Waiting    int                      `json:"waiting"`
	Running    int                      `json:"running"`
}

// Status says how the batch stands.
func (b *Batch) Status(ctx context.Context) (s Status, err error) {
	s.ErrorKinds = map[report.ErrorKind]int{}
	var verdict report.Verdict
	var kind report.ErrorKind
	var count int
	err = b.each(ctx, `SELECT verdict, error_kind, count(*) FROM subjects GROUP BY verdict, error_kind`, []any{&verdict, &kind, &count}, func() error {
		s.Subjects += count
		if s.Add(verdict, count); verdict == report.CouldNotTell {
			s.ErrorKinds[kind] = count
		}
		return nil
	})
	if err == nil {
		s.Waiting, s.Running, err = b.queueLength(ctx)
	}
	return s, err
}

func (b *Batch) queueLength(ctx context.Context) (waiting, running int, err error) {
	err = b.db.QueryRowContext(ctx, `SELECT count(*) FILTER (WHERE state <> 'running'), count(*) FILTER (WHERE state = 'running')
		FROM river_job WHERE state IN ('available', 'pending', 'retryable', 'running', 'scheduled')`).Scan(&waiting, &running)
	return waiting, running, err
}

// String is a small table.
func (s Status) String() string {
	var kinds []string
	commonFirst := func(a, b report.ErrorKind) int { return cmp.Or(s.ErrorKinds[b]-s.ErrorKinds[a], cmp.Compare(a, b)) }
	for _, kind := range slices.SortedFunc(maps.Keys(s.ErrorKinds), commonFirst) {
		kinds = append(kinds, fmt.Sprintf("%s %d", report.Printable(string(kind)), s.ErrorKinds[kind]))
	}
	var text strings.Builder
	row := func(label string, count int, aside string) {
		if aside != "" {
			aside = "  (" + aside + ")"
		}
		fmt.Fprintf(&text, "%-17s %6d%s\n", label, count, aside)
	}
	row("subjects", s.Subjects, "")
	row("reproducible", s.Reproducible, "")
	row("not reproducible", s.Unreproducible, "")
	row("could not tell", s.CouldNotTell, strings.Join(kinds, ", "))
	row("waiting", s.Waiting, "")
	row("running", s.Running, "")
	return text.String()
}
