package locale

import (
	"crypto/sha256"
	"fmt"
	"os"
)

// fingerprint changes when one of the files does, as on an upgrade of glibc.
func fingerprint(paths ...string) string {
	hash := sha256.New()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}
