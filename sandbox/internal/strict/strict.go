// Package strict is how the supervisor fails closed. A call of its own that goes wrong
// could leave a lie untold or a write unchecked, and a leaky build would then pass. So
// any error that the caller has not named as harmless ends the run.
package strict

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// end belongs to the process, as a supervisor has but one run.
var end = func(err error) { panic(err) }

// OnFailure names the function that ends the run. It may be called on any thread, and must not return.
func OnFailure(f func(error)) { end = f }

// Fail ends the run.
func Fail(err error) { end(err) }

// Check tells whether a call worked, and ends the run unless its error is one of the harmless.
func Check(call string, err error, harmless ...unix.Errno) bool {
	if err == nil || err == unix.Errno(0) {
		return true
	}
	if !slices.ContainsFunc(harmless, func(errno unix.Errno) bool { return errors.Is(err, errno) }) {
		Fail(fmt.Errorf("the sandbox gave up, since its own %s failed (%w): "+
			"allow that in the container's or the system's security profile, or raise the limit that it met", call, err))
	}
	return false
}

// Watchable follows a refused look into a task, and ends the run if the kernel has closed
// the task to this process. A task that was killed meanwhile is refused too, and is no loss.
func Watchable(tid int) {
	dir := "/proc/" + strconv.Itoa(tid)
	if _, err := os.Readlink(dir + "/exe"); !errors.Is(err, unix.EACCES) {
		return
	}
	if status, err := os.ReadFile(dir + "/status"); err == nil && strings.Contains(string(status), "\nVmSize:") { // it still has memory
		name, _, _ := strings.Cut(strings.TrimPrefix(string(status), "Name:\t"), "\n")
		Fail(fmt.Errorf("the sandbox cannot watch the program %q: if its file may be executed but not read, run chmod +r on it; "+
			"if it runs as another user in a container, start that with --cap-add SYS_PTRACE", name))
	}
}
