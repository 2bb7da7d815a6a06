package variations

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sandrepro/sandrepro/sandbox"
)

// NumCPUs varies the count of CPUs.
const NumCPUs = "num_cpus"

// countVariables override the count that nproc and language runtimes report, so
// an inherited one would hide the variation.
var countVariables = [...]string{
	"OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "GOMAXPROCS", "PYTHON_CPU_COUNT", "RAYON_NUM_THREADS",
	"CARGO_BUILD_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL", "MESON_NUM_PROCESSES", "RPM_BUILD_NCPUS", "ZSTD_NBTHREADS",
}

var numCPUs = variation{
	name:     NumCPUs,
	summary:  "the number of CPUs that programs see",
	widening: "showing more CPUs than there are",
	choose: func(r Request) choice {
		// One and four still differ when halved, or with one taken away.
		least := 4
		if r.mild(NumCPUs) {
			least = 2
		}
		all := min(max(r.Host.CPUs, least), sandbox.MaxCPUs)
		// One CPU shows most, since tools such as xz then work otherwise. But builds
		// size themselves by the count, and on a large machine that would be slow.
		few, third := 1, 16
		if all > 4 {
			few, third = all/2, 1
		}
		first, second := sides(r.Given.NumCPUs, few, cmp.Or(r.Second.NumCPUs, all))
		c := choice{
			first: countSide(first), second: countSide(second),
			held: countSide(r.Given.NumCPUs), pinned: countSide(cmp.Or(r.Given.NumCPUs, 1)),
			probe: "OMP_NUM_THREADS= OMP_THREAD_LIMIT= nproc",
		}
		if third != first && third != second {
			c.thirds = fixed(countSide(third))
		}
		return c
	},
}

func countSide(cpus int) side {
	if cpus == 0 {
		return side{}
	}
	count := strconv.Itoa(cpus)
	return side{[]field{{"count", count}}, func(s *Setting) {
		s.Policy.NumCPUs = cpus
		for _, name := range countVariables {
			s.Env.replace(name, count)
		}
		if flags, ok := s.Env.Lookup("MAKEFLAGS"); ok {
			s.Env.Set("MAKEFLAGS", withJobs(flags, count))
		}
	}}
}

// withJobs replaces the number of jobs in make's flags.
func withJobs(flags, count string) string {
	words := strings.Split(flags, " ")
	for i, word := range words {
		if option := strings.TrimRight(word, "0123456789"); option != word && (option == "-j" || option == "--jobs=") {
			words[i] = option + count
		}
	}
	return strings.Join(words, " ")
}
