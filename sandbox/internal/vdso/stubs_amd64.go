package vdso

/*
extern const char vdso_stubs[], vdso_stubs_end[];
extern const char vdso_stub_clock_gettime[], vdso_stub_gettimeofday[], vdso_stub_time[], vdso_stub_getcpu[];
*/
import "C"

import "unsafe"

// symbolPrefix is what the kernel puts before each function's name.
const symbolPrefix = "__vdso_"

// functionStubs is stubs_amd64.S, by the names of the vDSO's functions.
func functionStubs() Assembled {
	return CopyOf(unsafe.Pointer(&C.vdso_stubs), unsafe.Pointer(&C.vdso_stubs_end), map[string]unsafe.Pointer{
		"clock_gettime": unsafe.Pointer(&C.vdso_stub_clock_gettime),
		"gettimeofday":  unsafe.Pointer(&C.vdso_stub_gettimeofday),
		"time":          unsafe.Pointer(&C.vdso_stub_time),
		"getcpu":        unsafe.Pointer(&C.vdso_stub_getcpu),
	})
}
