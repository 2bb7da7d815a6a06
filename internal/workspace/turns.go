package workspace

import (
	"context"
	"slices"
	"sync"
)

// turns lets builds that share a path use it one after another, where there are no mounts.
type turns struct {
	mutex sync.Mutex
	taken []turn
}

type turn struct {
	paths []string
	over  chan struct{}
}

// await queues for all the paths at once, and waits for those ahead that share any. The function
// returned gives up the place in the queue, and must be called even after an error.
func (t *turns) await(ctx context.Context, paths []string) (end func(), err error) {
	own := turn{paths, make(chan struct{})}
	t.mutex.Lock()
	ahead := t.taken
	t.taken = append(t.taken, own)
	t.mutex.Unlock()
	for _, other := range ahead {
		if slices.ContainsFunc(paths, func(path string) bool { return isBelowAny(path+"/", other.paths...) }) ||
			slices.ContainsFunc(other.paths, func(path string) bool { return isBelowAny(path, paths...) }) {
			select {
			case <-other.over:
			case <-ctx.Done():
			}
		}
	}
	return func() { close(own.over) }, ctx.Err()
}
