package clues

import "github.com/sandrepro/sandrepro/sandbox"

func numCPUsClues() Clues {
	return Clues{
		Summary: "the output depends on the number of CPUs",
		Hint:    "Use a fixed number, or count the CPUs when the program runs instead of when it is built.",
		Facts:   sandbox.SawCPUs,
		Commands: []Command{
			{Programs: list("nproc", "lscpu", "taskset")},
			{Programs: list("getconf"), Args: `NPROCESSORS`},
			{Programs: list("xz"), Args: ` -\w*T ?0| --threads[= ]0`, Reader: Reader{Hint: "Give xz a fixed number of threads, such as -T1."}},
			{Programs: list("zstd", "zstdmt", "pigz", "pbzip2", "lbzip2", "pixz", "plzip"), Reader: Reader{Weak: true, Hint: "Give the compressor a fixed number of threads."}},
		},
		Calls: []Call{
			{Pattern: `/proc/(?:cpuinfo|stat)\b|/sys/devices/system/cpu\b|Cpus_allowed`, Silent: true},
			{Pattern: `\b(?:cpu_count|process_cpu_count|sched_getaffinity|get_nprocs(?:_conf)?|hardware_concurrency|omp_get_(?:max_threads|num_procs)|` +
				`NumCPU|GOMAXPROCS|available_parallelism|availableParallelism|availableProcessors|num_cpus::get|Etc\.nprocessors)\b|SC_NPROCESSORS|[.\s]cpus\(\)`},
			{In: list(CMake), Pattern: `(?i:\bProcessorCount)\s*\(|\bNUMBER_OF_(?:LOGICAL|PHYSICAL)_CORES\b`, Silent: true},
			variableCall("NUM_JOBS|MAKEFLAGS|DEB_BUILD_OPTIONS", Reader{Weak: true}),
		},
	}
}
