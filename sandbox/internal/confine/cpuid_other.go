//go:build !amd64

package confine

// TrapsCPUID is false where there is no such instruction.
func TrapsCPUID() bool { return false }
