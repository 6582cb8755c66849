package hostflow

import (
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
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
		return in.starterOf(c, 0, "method")
	case "Pool":
		made := in.emit(Event{Kind: Fork, Node: c.Call, Method: s.method})
		made.Use = in.useIn(func() { in.callValue(c.with(), c.named["initializer"]) })
		return pool{made}
	case "ProcessPoolExecutor":
		return in.processFunction(c, in.starterOf(c, 1, "mp_context"), "Pool")
	case "Process":
		args, _ := c.named["args"].(tuple)
		return &process{s, c.Call, func() { in.callValue(c.with(args...), c.named["target"]) }}
	case "start_processes":
		if c.Keyword("start_method") != nil {
			run := func() { in.callValue(c.with(), c.arg(0, "fn")) }
			in.fork(&process{in.starterOf(c, -1, "start_method"), c.Call, run})
		}
	}
	in.unknown(c.Call, c.args)
	return nil
}

// isProcess reports whether a class derives from multiprocessing's Process.
func (in *interpreter) isProcess(class *sema.Class) bool {
	return slices.ContainsFunc(class.Decl.Bases, func(base syntax.Arg) bool {
		return isAboutProcesses(in.Path(base.Value)) && sema.LastName(in.Path(base.Value)) == "Process"
	})
}

// starterOf returns the starter that an argument names.
func (in *interpreter) starterOf(c *call, position int, keyword string) starter {
	s, isStarter := c.arg(position, keyword).(starter)
	if isStarter {
		return s
	}
	x := c.Arg(position, keyword)
	method, whole := in.Text(x)
	if x != nil && !whole || x == nil && c.Unpacks() {
		method = unknownMethod
	}
	return starter{method}
}

// loader runs DataLoader's constructor. Its workers take items from the dataset, and collate them.
func (in *interpreter) loader(c *call) value {
	const workersPosition = 5
	workers := c.Arg(workersPosition, "num_workers")
	if !in.IsTrue(workers) && in.CallOf(workers, "os.cpu_count", "multiprocessing.cpu_count") == nil {
		return nil
	}
	return &process{in.starterOf(c, -1, "multiprocessing_context"), c.Call, func() {
		item := c.arg(0, "dataset")
		source, _ := item.(*instance)
		if source != nil && source.class.Member("__getitem__") == nil {
			generator := c.with()
			generator.yield = func() {}
			in.method(generator, source, "__iter__")
		} else if source != nil {
			item = in.method(c.with(nil), source, "__getitem__")
		}
		in.compute(c.Call, item)
		in.callValue(c.with(nil), c.named["collate_fn"])
		in.callValue(c.with(nil), c.named["worker_init_fn"])
	}}
}

func (in *interpreter) fork(p *process) {
	in.emit(Event{Kind: Fork, Node: p.call, Method: p.method, Use: in.useIn(p.run)})
}

// useIn runs the code of another process, and returns that with which it is sure to use CUDA, or nil.
func (in *interpreter) useIn(run func()) syntax.Node {
	before, variables, block := len(in.trace.Events), in.variables, in.block
	in.spend(len(variables) / valuesPerExpression)
	in.variables = maps.Clone(variables)
	run()
	events := in.trace.Events[before:]
	in.trace.Events, in.variables, in.block, in.jumped = in.trace.Events[:before], variables, block, false
	for _, e := range events {
		call, _ := e.Node.(*syntax.Call)
		onlyAsks := call != nil && catalog.PyDriverStarts.Has(in.Path(call.Fun))
		if e.UsesCUDA() && !onlyAsks && e.Block.Branch() == block.Branch() {
			return e.Node
		}
	}
	return nil
}
