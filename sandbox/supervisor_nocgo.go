//go:build !cgo

package sandbox

const hasSupervisor = false
