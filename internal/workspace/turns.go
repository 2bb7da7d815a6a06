package workspace

import (
	"context"
	"sync"
)

// turns lets builds that share a path use it one after another, where there are no mounts.
type turns struct {
	mutex sync.Mutex
	// taken has a channel for each path that is in use, closed when it is free again.
	taken map[string]chan struct{}
}

// await takes all the paths at once, when no other build has any of them.
func (t *turns) await(ctx context.Context, paths []string) error {
	for {
		busy := t.try(paths)
		if busy == nil {
			return nil
		}
		select {
		case <-busy:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (t *turns) try(paths []string) (busy chan struct{}) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for taken, free := range t.taken {
		for _, path := range paths {
			if isBelowAny(path+"/", taken) || isBelowAny(taken, path) {
				return free
			}
		}
	}
	for _, path := range paths {
		t.taken[path] = make(chan struct{})
	}
	return nil
}

func (t *turns) end(paths []string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, path := range paths {
		close(t.taken[path])
		delete(t.taken, path)
	}
}
