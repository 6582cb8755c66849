package hostflow

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// unknownMethod stands for a way to start processes that the code does not show.
const unknownMethod = "?"

func isAboutProcesses(path string) bool {
	return sema.Within(path, "multiprocessing") && !sema.Within(path, "multiprocessing.dummy") ||
		sema.Within(path, "torch.multiprocessing") || path == "concurrent.futures.ProcessPoolExecutor"
}

// processFunction runs a function of the multiprocessing module, or of one of its contexts.
func (in *interpreter) processFunction(c *call, s starter, name string) value {
	switch name {
	case "get_context":
		return in.starterOf(c, c.Arg(0, "method"))
	case "Pool":
		return pool{in.emit(Event{Kind: Fork, Node: c.Call, Method: s.method})}
	case "ProcessPoolExecutor":
		return in.processFunction(c, in.starterOf(c, c.Arg(1, "mp_context")), "Pool")
	case "Process":
		return &process{starter: s, call: c.Call, worker: in.FuncOf(c.Keyword("target"))}
	}
	in.unknown(c.Call, c.args)
	return nil
}

// starterOf returns the starter that an argument names, which may be nil.
func (in *interpreter) starterOf(c *call, x syntax.Expr) starter {
	if s, ok := c.values[x].(starter); ok {
		return s
	}
	method, whole := in.Text(x)
	if x != nil && !whole || x == nil && c.Unpacks() {
		method = unknownMethod
	}
	return starter{method}
}

func (in *interpreter) processMethod(c *call, receiver value, name string) {
	if p, ok := receiver.(*process); ok && name == "start" {
		in.fork(p)
	}
	if p, ok := receiver.(pool); ok {
		p.made.Worker = cmp.Or(p.made.Worker, in.FuncOf(c.Arg(0, "func")))
	}
	in.unknown(c.Call, c.args)
}

// loader runs DataLoader's constructor. Its workers call the dataset's __getitem__.
func (in *interpreter) loader(c *call) value {
	const workersPosition = 5
	if !in.IsTrue(c.Arg(workersPosition, "num_workers")) {
		return nil
	}
	p := &process{starter: in.starterOf(c, c.Keyword("multiprocessing_context")), call: c.Call}
	switch source := c.arg(0, "dataset").(type) {
	case *dataset:
		p.arrays = source.arrays
	case *instance:
		p.worker = source.class.Member("__getitem__").Sole().Func
	}
	return p
}

func (in *interpreter) fork(p *process) {
	in.emit(Event{Kind: Fork, Node: p.call, Method: p.method, Worker: p.worker, Reads: p.arrays})
}
