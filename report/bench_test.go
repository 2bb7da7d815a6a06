package report

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

// eachSize runs a benchmark on a small, a large and a huge report.
func eachSize(b *testing.B, work func(*testing.B, *Report)) {
	for _, artifacts := range []int{10, 10_000, 100_000} {
		r := hugeReport(artifacts)
		b.Run(fmt.Sprint(artifacts), func(b *testing.B) { work(b, r) })
	}
}

func BenchmarkFormats(b *testing.B) {
	for _, format := range Formats() {
		b.Run(format.Name, func(b *testing.B) {
			eachSize(b, func(b *testing.B, r *Report) {
				for b.Loop() {
					if err := format.Write(io.Discard, r); err != nil {
						b.Fatal(err)
					}
				}
			})
		})
	}
}

func BenchmarkRead(b *testing.B) {
	eachSize(b, func(b *testing.B, r *Report) {
		saved := render(b, "json", r)
		for b.Loop() {
			if _, err := Read(strings.NewReader(saved)); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkMask(b *testing.B) {
	eachSize(b, func(b *testing.B, r *Report) {
		for b.Loop() {
			Mask(r, []string{"API_TOKEN=" + testSecret})
		}
	})
}
