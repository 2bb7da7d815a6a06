package variations

// CPUModel varies the kind of processor.
const CPUModel = "cpu_model"

var cpuModel = variation{
	name:     CPUModel,
	summary:  "the processor's model and features",
	optional: true,
	choose:   chooseModel,
}

// Features can only be hidden, so the first build has the most there are.
var hostsModel = side{fields: []field{{"model", "the host's"}}}

func modelSide(name string) side {
	return side{[]field{{"model", name}}, func(s *Setting) { s.Policy.CPUModel = name }}
}
