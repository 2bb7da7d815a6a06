package vdso

/*
#include "detours_amd64.h"

extern const char vdso_stubs[], vdso_stubs_end[];
extern const char vdso_stub_clock_gettime[], vdso_stub_gettimeofday[], vdso_stub_time[], vdso_stub_getcpu[];
extern const char detours[], detours_end[], detours_off[], detour_id[], detour_stat[], detour_path[];
*/
import "C"

import "unsafe"

// UnseenMark is the upper half of the first argument of the [UnseenCalls].
const UnseenMark = C.UNSEEN_MARK

// assembled is a copy of the code of an assembly file, and the offsets of its labels.
type assembled struct {
	code   []byte
	labels map[string]uint64
}

func copyOf(start, end unsafe.Pointer, labels map[string]unsafe.Pointer) assembled {
	a := assembled{C.GoBytes(start, C.int(uintptr(end)-uintptr(start))), map[string]uint64{}}
	for name, label := range labels {
		a.labels[name] = uint64(uintptr(label) - uintptr(start))
	}
	return a
}

// functionStubs is stubs_amd64.S, by the names of the vDSO's functions.
func functionStubs() assembled {
	return copyOf(unsafe.Pointer(&C.vdso_stubs), unsafe.Pointer(&C.vdso_stubs_end), map[string]unsafe.Pointer{
		"clock_gettime": unsafe.Pointer(&C.vdso_stub_clock_gettime),
		"gettimeofday":  unsafe.Pointer(&C.vdso_stub_gettimeofday),
		"time":          unsafe.Pointer(&C.vdso_stub_time),
		"getcpu":        unsafe.Pointer(&C.vdso_stub_getcpu),
	})
}

// detourStubs is detours_amd64.S, by [Stub].
func detourStubs() assembled {
	return copyOf(unsafe.Pointer(&C.detours), unsafe.Pointer(&C.detours_end), map[string]unsafe.Pointer{
		string(ID):   unsafe.Pointer(&C.detour_id),
		string(Stat): unsafe.Pointer(&C.detour_stat),
		string(Path): unsafe.Pointer(&C.detour_path),
		offSwitch:    unsafe.Pointer(&C.detours_off),
	})
}
