package tree

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sandrepro/sandrepro/internal/guard"
)

// batchSize is how many files of one folder make a job: enough that workers
// seldom meet at the folder's lock, few enough that a flat tree is shared out.
const batchSize = 512

const maxWorkers = 32

// pool bounds the goroutines of a recursive walk.
type pool chan struct{}

// newPool has more workers than cores, since those that wait for a subfolder or the disk use none.
func newPool() pool { return make(pool, min(2*runtime.GOMAXPROCS(0), maxWorkers)) }

// each calls visit on every node and waits. A job that finds no free worker runs
// in the caller, so nested calls cannot deadlock.
func (p pool) each(ctx context.Context, nodes []*Node, visit func(*Node) error) error {
	var group errgroup.Group
	var err error
	for len(nodes) > 0 && err == nil {
		n := batchLength(nodes)
		batch := nodes[:n]
		nodes = nodes[n:]
		job := func() error {
			for _, node := range batch {
				if err := context.Cause(ctx); err != nil {
					return err
				}
				if err := visit(node); err != nil {
					return err
				}
			}
			return nil
		}
		if len(nodes) > 0 && p.tryAcquire() {
			group.Go(func() error {
				defer func() { <-p }()
				return guard.Call(job)
			})
		} else {
			err = job()
		}
	}
	if failed := group.Wait(); failed != nil {
		return failed
	}
	return err
}

// batchLength is how many nodes make the next job: one folder, or a run of files.
func batchLength(nodes []*Node) int {
	nodes = nodes[:min(batchSize, len(nodes))]
	if folder := slices.IndexFunc(nodes, (*Node).IsDir); folder >= 0 {
		return max(folder, 1)
	}
	return len(nodes)
}

func (p pool) tryAcquire() bool {
	select {
	case p <- struct{}{}:
		return true
	default:
		return false
	}
}
