package blame

import "slices"

func without(all, some []string) []string {
	return slices.DeleteFunc(append([]string{}, all...), func(name string) bool { return slices.Contains(some, name) })
}

func isSubset(some, all []string) bool { return len(without(some, all)) == 0 }

func isSameSet(a, b []string) bool { return len(a) == len(b) && isSubset(a, b) }

// among returns those of all that are in some, in the order of all.
func among(all, some []string) []string { return without(all, without(all, some)) }
