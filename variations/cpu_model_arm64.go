package variations

// Programs learn of the processor from the kernel alone, so the variation is whole on every host.
func chooseModel(Request) choice {
	return choice{
		first: hostsModel, second: modelSide("Ferrowick Gannet A3547"), pinned: modelSide("armv8-a"),
		probe: "grep -m1 ^Features /proc/cpuinfo",
	}
}
