package blame

import (
	"fmt"
	"os"

	"github.com/sandrepro/sandrepro/internal/replay"
)

func debugf(format string, args ...any) {
	if os.Getenv("BLAME_DEBUG") != "" {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}

func debugResult(r *replay.Result, err error) string {
	if r == nil {
		return fmt.Sprint(err)
	}
	return fmt.Sprintf("code=%d out=%.40q err=%.120q files=%d", r.ExitCode, r.Stdout, r.Stderr, len(r.Files))
}
