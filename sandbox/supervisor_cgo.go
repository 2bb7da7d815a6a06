//go:build cgo

package sandbox

import _ "github.com/sandrepro/sandrepro/sandbox/internal/supervisor" // which takes over a process that is started as one

const hasSupervisor = true
