package vdso

/*
extern const char vdso_stubs[], vdso_stubs_end[];
extern const char vdso_stub_clock_gettime[], vdso_stub_gettimeofday[], vdso_stub_time[], vdso_stub_getcpu[];

static const char *stubs_start(void) { return vdso_stubs; }
static int stubs_size(void) { return vdso_stubs_end - vdso_stubs; }
static int clock_gettime_at(void) { return vdso_stub_clock_gettime - vdso_stubs; }
static int gettimeofday_at(void) { return vdso_stub_gettimeofday - vdso_stubs; }
static int time_at(void) { return vdso_stub_time - vdso_stubs; }
static int getcpu_at(void) { return vdso_stub_getcpu - vdso_stubs; }
*/
import "C"

import "unsafe"

// stubs returns a copy of the code in stubs_amd64.S and where each function starts.
func stubs() (code []byte, entries map[string]uint64) {
	return C.GoBytes(unsafe.Pointer(C.stubs_start()), C.stubs_size()), map[string]uint64{
		"clock_gettime": uint64(C.clock_gettime_at()),
		"gettimeofday":  uint64(C.gettimeofday_at()),
		"time":          uint64(C.time_at()),
		"getcpu":        uint64(C.getcpu_at()),
	}
}
