// Package bounded keeps what a command prints, within a limit on memory.
package bounded

import "bytes"

// Buffer keeps a stream whole, and fails once that has more than Limit bytes.
type Buffer struct {
	Limit int
	Data  []byte
	Full  bool
}

func (b *Buffer) Write(p []byte) (int, error) {
	if b.Full = b.Full || len(b.Data)+len(p) > b.Limit; b.Full {
		return 0, bytes.ErrTooLarge
	}
	b.Data = append(b.Data, p...)
	return len(p), nil
}
