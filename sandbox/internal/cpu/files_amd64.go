package cpu

// topologyLines are those of /proc/cpuinfo that place one of count processors.
func topologyLines(cpu, count int) map[string]int {
	return map[string]int{"processor": cpu, "core id": cpu, "apicid": cpu, "initial apicid": cpu, "physical id": 0, "siblings": count, "cpu cores": count}
}
