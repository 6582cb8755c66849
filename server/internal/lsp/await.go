package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// await returns the result for the text that a request is about, and lets later
// messages pass while it waits. It returns nil if the document is not open.
func (c *checker) await(ctx context.Context, key uri.URI) (*result, error) {
	r := c.store.currentRun(key)
	if r == nil {
		return nil, nil
	}
	jsonrpc2.Async(ctx)
	return c.follow(ctx, key, r)
}

// complete returns a result that await has given, with the hovers and fixes that it lacks if it was carried over.
func (c *checker) complete(ctx context.Context, key uri.URI, res *result) (*result, error) {
	if !res.isCarried() {
		return res, nil
	}
	c.store.mu.Lock()
	doc := c.store.documents[key]
	if doc == nil || doc.buffer != res.buffer {
		c.store.mu.Unlock()
		return nil, protocol.ErrContentModified
	}
	if doc.run.result == res {
		c.schedule(doc)
	}
	r := doc.run
	c.store.mu.Unlock()
	return c.follow(ctx, key, r)
}

// follow waits for the result of r, or of a later run on the same text.
func (c *checker) follow(ctx context.Context, key uri.URI, r *run) (*result, error) {
	for {
		r.need()
		select {
		case <-ctx.Done():
			return nil, protocol.ErrRequestCancelled
		case <-c.tasks.life.Done():
			return nil, protocol.ErrRequestCancelled
		case <-r.done:
		}
		if r.result != nil && !r.result.hasDeferredCode() {
			return r.result, nil
		}
		// If the result has deferred code, or only a header or a setting changed, the next run has the same text.
		next := c.store.currentRun(key)
		if next == nil || next == r || next.buffer != r.buffer {
			return nil, protocol.ErrContentModified
		}
		r = next
	}
}
