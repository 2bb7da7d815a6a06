package inplace

/*
#include <signal.h>

static struct sigaction go_actions[NSIG];

static void unless_typed(int sig, siginfo_t *info, void *context) {
	if (info->si_code != SI_KERNEL)
		go_actions[sig].sa_sigaction(sig, info, context);
}

static void ignore_typed(int sig) {
	sigaction(sig, 0, &go_actions[sig]);
	struct sigaction action = go_actions[sig];
	action.sa_sigaction = unless_typed;
	sigaction(sig, &action, 0);
}

static void heed_typed(int sig) { sigaction(sig, &go_actions[sig], 0); }
*/
import "C"

import (
	"os"
	"os/signal"
	"syscall"
)

// forwardedSignals returns the signals that the command would miss, until stop is
// called. What is typed at the terminal reaches the command by itself, and must not
// arrive twice. Only a signal's si_code tells it from a kill, and Go hides that.
func forwardedSignals() (signals <-chan os.Signal, stop func()) {
	const backlog = 16
	caught := make(chan os.Signal, backlog)
	var typed []C.int
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2} {
		// Asking for an ignored signal would undo nohup.
		if signal.Ignored(sig) {
			continue
		}
		signal.Notify(caught, sig)
		if sig == syscall.SIGINT || sig == syscall.SIGQUIT {
			typed = append(typed, C.int(sig))
			C.ignore_typed(C.int(sig))
		}
	}
	return caught, func() {
		for _, sig := range typed {
			C.heed_typed(sig)
		}
		signal.Stop(caught)
	}
}
