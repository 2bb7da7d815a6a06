package vdso

/*
#include "stubs_amd64.h"

extern const char vdso_stubs[], vdso_stubs_end[];
extern const char vdso_stub_clock_gettime[], vdso_stub_gettimeofday[], vdso_stub_time[], vdso_stub_getcpu[];
extern const char vdso_stub_id[], vdso_stub_stat[], vdso_detours_off[];
*/
import "C"

import "unsafe"

// UnseenMark is the upper half of the first argument of the calls that a [Detour]
// makes. The filter must let those pass.
const UnseenMark = C.UNSEEN_MARK

// stubs returns a copy of the code in stubs_amd64.S and where each label lies in it.
func stubs() (code []byte, labels map[string]uint64) {
	start := unsafe.Pointer(&C.vdso_stubs)
	at := func(label unsafe.Pointer) uint64 { return uint64(uintptr(label) - uintptr(start)) }
	return C.GoBytes(start, C.int(at(unsafe.Pointer(&C.vdso_stubs_end)))), map[string]uint64{
		"clock_gettime": at(unsafe.Pointer(&C.vdso_stub_clock_gettime)),
		"gettimeofday":  at(unsafe.Pointer(&C.vdso_stub_gettimeofday)),
		"time":          at(unsafe.Pointer(&C.vdso_stub_time)),
		"getcpu":        at(unsafe.Pointer(&C.vdso_stub_getcpu)),
		string(ID):      at(unsafe.Pointer(&C.vdso_stub_id)),
		string(Stat):    at(unsafe.Pointer(&C.vdso_stub_stat)),
		detoursOff:      at(unsafe.Pointer(&C.vdso_detours_off)),
	}
}
