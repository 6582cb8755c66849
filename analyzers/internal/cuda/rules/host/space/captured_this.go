package space

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// checkCapturedThis looks for device lambdas that reach the members of a host object.
func checkCapturedThis(p *check.Pass) {
	isForDevice := func(x *syntax.Lambda) bool { return x.Func.Specs.Has(syntax.Device) }
	check.Pick(p, isForDevice, func(f *sema.Func, x *syntax.Lambda) {
		if f.Record == nil || f.Specs.Has(syntax.Device|syntax.Global) || copiesObject(p, x) {
			return
		}
		member := firstMember(p, x, f.Record)
		if member == nil || x.Func.Specs.Has(syntax.Host) && !isGivenToDevice(p, x) || mayBeManaged(p, f.Record) {
			return
		}
		p.Report(member, "the lambda reaches %s through this, which points to host memory", member.Ident).
			Explain("`[=]` captures the pointer `this`, and not the members.").
			Advise("Copy the member to a local variable and use that, or capture `*this`.")
	})
}

// isGivenToDevice reports whether x is an argument of a launch, or of an algorithm that Thrust runs on the device.
func isGivenToDevice(p *check.Pass, x *syntax.Lambda) bool {
	call, _ := p.Tree.Parent(x).(*syntax.Call)
	if call == nil || call.Callee() == nil || !call.Callee().In("thrust") {
		return isLaunched(p, p.Info.Lambda(x))
	}
	if hasDevicePolicy(p, call) {
		return true
	}
	first, _ := call.Args[0].(*syntax.Call)
	if first == nil {
		return false
	}
	method, _ := first.Fun.(*syntax.Member)
	return method != nil && p.Info.TypeOf(method.X).IsDeviceContainer()
}

// isLaunched reports whether a kernel is given the lambda f, however it gets there.
func isLaunched(p *check.Pass, f *sema.Func) bool {
	isLambda := func(arg hostflow.Arg) bool {
		closure, _ := arg.Value.(hostflow.Closure)
		return f != nil && closure.Func == f
	}
	takesLambda := func(call *hostflow.Call) bool { return slices.ContainsFunc(call.Launch.Args, isLambda) }
	return slices.ContainsFunc(p.Host.Traces, func(t *hostflow.Trace) bool {
		return slices.ContainsFunc(t.Launches(), takesLambda)
	})
}

// checkCapturedPointers looks for host memory that a kernel's lambda indexes, through a pointer that it has captured.
func checkCapturedPointers(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	closure, _ := arg.Value.(hostflow.Closure)
	if closure.Func == nil || !closure.Func.Specs.Has(syntax.Device) || closure.Func.Outer == nil {
		return
	}
	for _, n := range closure.Func.Nodes() {
		element, _ := n.(*syntax.Index)
		if element == nil {
			continue
		}
		o := p.Info.ObjectOf(element.X)
		if !slices.Contains(closure.Func.Captured, o) || o.IsReference() || p.Info.ObjectType(o).Kind != sema.Pointer {
			continue
		}
		pointer, _ := closure.Copied(call.Launch.Variable(o)).(hostflow.Pointer)
		if pageable(p, call.State, pointer.Block) {
			p.ReportAt(nil, element.X, "the lambda runs on the device, but %s points to host memory", o.Name).
				Origin(pointer.Block).Relate(call.Node, "launched here")
			return
		}
	}
}

// mayBeManaged reports whether objects of a class may lie where the device can reach them.
func mayBeManaged(p *check.Pass, r *sema.Record) bool {
	const deepest = 8 // base classes
	return mayHaveOwnNew(p, r, deepest) || reachesPageable(p) || slices.ContainsFunc(p.Host.Traces, placesObjects)
}

// mayHaveOwnNew reports whether r has an operator new, or a base class that has one or was not seen.
func mayHaveOwnNew(p *check.Pass, r *sema.Record, depth int) bool {
	if r == nil || r.Decl == nil || depth == 0 {
		return true
	}
	isOperatorNew := func(f *sema.Func) bool {
		return strings.HasPrefix(f.Name, "operator") && strings.Contains(f.Name, "new")
	}
	return slices.ContainsFunc(r.Methods, isOperatorNew) ||
		slices.ContainsFunc(r.Decl.Bases, func(base *syntax.Name) bool {
			return mayHaveOwnNew(p, p.Info.TypeOf(base).Record, depth-1)
		})
}

// placesObjects reports whether a trace allocates managed memory for anything but numbers.
func placesObjects(trace *hostflow.Trace) bool {
	return slices.ContainsFunc(trace.Calls, func(call *hostflow.Call) bool {
		out := call.Arg(catalog.New)
		if out == nil || call.Acquired.Space != catalog.Managed {
			return false
		}
		element := out.Type.Element().Element()
		return element.Size <= 1
	})
}

// copiesObject reports whether a lambda captures *this.
func copiesObject(p *check.Pass, x *syntax.Lambda) bool {
	tokens := p.Info.Unit.Tokens[x.First:x.Func.Body().First]
	i := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Text == "this" })
	return i > 0 && tokens[i-1].Text == "*"
}

// firstMember returns the first member of *this that a lambda's body evaluates, or nil.
func firstMember(p *check.Pass, x *syntax.Lambda, class *sema.Record) (member *syntax.Name) {
	syntax.Walk(x.Func.Body(), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Type:
			return false
		case *syntax.Unary:
			return n.Op != "sizeof" && member == nil
		case *syntax.Member:
			this, ok := n.X.(*syntax.Name)
			if ok && this.Ident == "this" && member == nil && isField(p.Info.ObjectOf(n)) {
				member = n.Name
			}
		case *syntax.Call:
			if member == nil && n.Callee() != nil && readsMembers(p, p.Info.Callee(n), class) {
				member = n.Callee()
			}
		case *syntax.Name:
			if member == nil && isField(p.Info.Object(n)) && !isOfLocalUnion(p.Info.Object(n), x) {
				member = n
			}
		}
		return member == nil
	})
	return member
}

// readsMembers reports whether f, which may be nil, is a method of class that names one of its fields.
func readsMembers(p *check.Pass, f *sema.Func, class *sema.Record) bool {
	if f == nil || f.Record != class || !f.Decl.HasBody() || f.Specs.Has(syntax.Static) || f.Name == class.Name {
		return false
	}
	return slices.ContainsFunc(f.Nodes(), func(n syntax.Node) bool {
		name, _ := n.(*syntax.Name)
		return name != nil && slices.Contains(class.Fields, p.Info.Object(name))
	})
}

func isField(o *sema.Object) bool { return o != nil && o.Kind == sema.Field }

// isOfLocalUnion reports whether a field belongs to an anonymous union that a lambda itself declares.
func isOfLocalUnion(field *sema.Object, x *syntax.Lambda) bool {
	return field.Decl != nil && x.Covers(field.Decl.Range)
}
