package blame

import "fmt"

// memo bounds the searches for any number of leaks. Leaks of one kind are
// searched one by one up to a limit, and those after get the last one's answer.
type memo[T any] struct {
	answers map[string]T
	counts  map[string]int
}

func newMemo[T any]() memo[T] { return memo[T]{map[string]T{}, map[string]int{}} }

// get takes keys that go from one leak's own to ever broader kinds.
func (m memo[T]) get(keys [4]string, search func() T) T {
	limits := [...]int{1, 6, 24, 60}
	for i, key := range keys {
		if m.counts[key] >= limits[i] {
			if answer, ok := m.answers[keys[min(i, 1)]]; ok {
				return answer
			}
			// Another program's leak is no guide to this one's.
			return m.answers[keys[min(i, 2)]]
		}
	}
	answer := search()
	for _, key := range keys {
		m.answers[key] = answer
		m.counts[key]++
	}
	return answer
}

// kinds returns the keys of a leak for a [memo].
func (lo *locator) kinds(l *leak) [4]string {
	program, member := "", l.file.Path
	if starts := lo.starts(l); len(starts) > 0 && starts[0].file >= 0 {
		writers := lo.graph.writers[starts[0].file]
		program, member = lo.graph.nodes[writers[len(writers)-1]].name, lo.graph.files[starts[0].file]
	}
	var beside []string
	if l.shape == words && !l.inHeader && !inDebugInfo(l) {
		before, _ := l.around()
		beside = identifiers(before)
		beside = beside[max(len(beside)-3, 0):]
	}
	kind := fmt.Sprint(l.cause, l.fields, l.diff.Format, l.shape, inDebugInfo(l), program)
	return [...]string{fmt.Sprint(kind, beside, member), fmt.Sprint(kind, beside), kind, l.cause}
}
