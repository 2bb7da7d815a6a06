package vdso

/*
extern const char vdso_stubs[], vdso_stubs_end[];
extern const char vdso_stub_clock_gettime[], vdso_stub_gettimeofday[];
*/
import "C"

import "unsafe"

// symbolPrefix is what the kernel puts before each function's name.
const symbolPrefix = "__kernel_"

// functionStubs is stubs_arm64.S, by the names of the vDSO's functions. It has no time and no getcpu.
func functionStubs() Assembled {
	return CopyOf(unsafe.Pointer(&C.vdso_stubs), unsafe.Pointer(&C.vdso_stubs_end), map[string]unsafe.Pointer{
		"clock_gettime": unsafe.Pointer(&C.vdso_stub_clock_gettime),
		"gettimeofday":  unsafe.Pointer(&C.vdso_stub_gettimeofday),
	})
}
