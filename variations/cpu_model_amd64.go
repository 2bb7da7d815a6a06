package variations

func chooseModel(r Request) choice {
	plain := modelSide("Ferrowick Gannet E5647 @ 2.40GHz")
	// glibc looks at the processor before the sandbox answers for it. On a system that
	// requires FMA, as RHEL 10 does, nothing would start so, which only a probe can afford.
	withoutFMA := side{[]field{{"model", "one on which libm has no FMA"}}, func(s *Setting) {
		plain.apply(s)
		s.Env.Set("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-FMA4")
	}}
	c := choice{
		first: hostsModel, second: plain, pinned: modelSide("x86-64-v2"), thirds: fixed(withoutFMA),
		probe: "grep -m1 'model name' /proc/cpuinfo",
	}
	if !r.Host.CPUID {
		c.partly = "this machine cannot trap the cpuid instruction, so only /proc/cpuinfo and -march=native were varied"
		c.cannotPin = "a program that asks the cpuid instruction sees the real processor, since this machine cannot trap that"
	}
	return c
}
