package main

import (
	"fmt"
	"slices"
	"strings"
)

// format makes a line of the table. A ratio is taken within each round, since a
// virtual machine's speed drifts by more than the ratios differ.
func (r row) format(results [][]result) string {
	var seconds, megabytes []float64
	for _, own := range results[0] {
		seconds, megabytes = append(seconds, own.seconds), append(megabytes, float64(own.megabytes))
	}
	var beside []string
	for i, other := range r.others {
		var theirs, ratios []float64
		for round, result := range results[i+1] {
			ratio := seconds[round] / result.seconds
			if other.peer {
				ratio = 1 / ratio
			}
			theirs, ratios = append(theirs, result.seconds), append(ratios, ratio)
		}
		relation := "over"
		if other.peer {
			relation = "faster than"
		}
		beside = append(beside, fmt.Sprintf("**%.3gx** (%.3g to %.3g) %s %s (%.2f s, %d lines)",
			median(ratios), slices.Min(ratios), slices.Max(ratios), relation, other.name, median(theirs), results[i+1][0].lines))
	}
	return fmt.Sprintf("| %s | %.2f s | %.0f MB | %d | %s |", r.name, median(seconds), median(megabytes), results[0][0].lines, strings.Join(beside, "; "))
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
