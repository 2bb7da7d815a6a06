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
	name:    NumCPUs,
	summary: "the number of CPUs that programs see",
	choose: func(r Request) choice {
		all := min(max(r.Host.CPUs, 2), sandbox.MaxCPUs)
		// One CPU shows most, since tools such as xz then work otherwise. But builds
		// size themselves by the count, and on a large machine that would be slow.
		few := 1
		if all > 4 {
			few = all / 2
		}
		first, second := sides(r.Given.NumCPUs, few, cmp.Or(r.Second.NumCPUs, all))
		// On two cores each build really has one. The second, which is the slower, is shown
		// that true count and so needs no faking of it.
		if r.Host.CPUs == 2 && r.Given.NumCPUs == 0 && r.Second.NumCPUs == 0 {
			first, second = second, first
		}
		return choice{
			first: countSide(first), second: countSide(second),
			held: countSide(r.Given.NumCPUs), pinned: countSide(cmp.Or(r.Given.NumCPUs, 1)),
		}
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
