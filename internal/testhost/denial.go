package testhost

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// DenyVariable holds the numbers of system calls, with spaces between, that fail with
// EPERM in each supervisor that a test binary starts. A "!" in front kills the supervisor
// at any call but those. The command is spared if it is position-independent, as a
// distribution's programs are.
const DenyVariable = "TESTHOST_DENY_SUPERVISOR"

func init() { //nolint:gochecknoinits // it has to come before the supervisor, which starts in an init
	if list := os.Getenv(DenyVariable); list != "" && os.Args[0] == "sandrepro-supervisor" {
		if err := denyOwnCode(list); err != nil {
			fmt.Fprintln(os.Stderr, "testhost:", err)
			os.Exit(126)
		}
	}
}

// denyOwnCode tells this program's calls by their address, which is below 4 GB.
func denyOwnCode(list string) error {
	const load, equal, verdict = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_RET
	const numberAt, upperAddressAt = 0, 12 // in struct seccomp_data
	var listed, other uint32 = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM), unix.SECCOMP_RET_ALLOW
	list, inverse := strings.CutPrefix(list, "!")
	if inverse {
		listed, other = unix.SECCOMP_RET_ALLOW, unix.SECCOMP_RET_TRAP
	}
	program := []unix.SockFilter{
		{Code: load, K: upperAddressAt}, {Code: equal, Jt: 1}, {Code: verdict, K: unix.SECCOMP_RET_ALLOW}, {Code: load, K: numberAt},
	}
	for word := range strings.FieldsSeq(list) {
		number, err := strconv.Atoi(word)
		if err != nil {
			return err
		}
		program = append(program, unix.SockFilter{Code: equal, K: uint32(number), Jf: 1}, unix.SockFilter{Code: verdict, K: listed})
	}
	program = append(program, unix.SockFilter{Code: verdict, K: other})
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})))
	if errno != 0 {
		return errno
	}
	return nil
}
