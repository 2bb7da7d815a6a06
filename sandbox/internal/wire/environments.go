package wire

import (
	"bytes"
	"hash/maphash"

	"github.com/sandrepro/sandrepro/sandbox/spec"
)

// Environments holds those of a run's processes on their way from the supervisor. Most
// processes share one with others, and the rest differ in a few variables, so each
// variable and each list of them is stored once.
type Environments struct {
	Variables []string
	// Lists indexes Variables, and Of gives each process's list.
	Lists [][]int32
	Of    map[int]int32

	seed      maphash.Seed
	variables map[string]int32
	lists     map[uint64]int32
}

// Add takes a process's variables, each ended by a NUL.
func (e *Environments) Add(process int, block []byte) {
	if e.Of == nil {
		e.Of, e.variables, e.lists, e.seed = map[int]int32{}, map[string]int32{}, map[uint64]int32{}, maphash.MakeSeed()
	}
	hash := maphash.Bytes(e.seed, block)
	if _, known := e.lists[hash]; !known {
		var list []int32
		for variable := range bytes.FieldsFuncSeq(block, func(r rune) bool { return r == 0 }) {
			index, known := e.variables[string(variable)]
			if !known {
				index, e.Variables = int32(len(e.Variables)), append(e.Variables, string(variable))
				e.variables[e.Variables[index]] = index
			}
			list = append(list, index)
		}
		e.lists[hash], e.Lists = int32(len(e.Lists)), append(e.Lists, list)
	}
	e.Of[process] = e.lists[hash]
}

// Fill gives each process of the trace its environment.
func (e *Environments) Fill(trace *spec.Trace) {
	lists := make([][]string, len(e.Lists))
	for i, list := range e.Lists {
		lists[i] = make([]string, len(list))
		for j, variable := range list {
			lists[i][j] = e.Variables[variable]
		}
	}
	for process, list := range e.Of {
		trace.Processes[process].Env = lists[list]
	}
}
