package embedded

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var kernelArgumentType = &check.Rule{
	Rule:  lint.Describe(pages, "kernel-argument-type", lint.Correctness, lint.Warning),
	Check: checkArguments,
}

// A binding is a launch with its kernel's parameters, and with the file's meaning under one chain of calls.
type binding struct {
	*launch
	source *source
	params []cuda.Param
	info   *sema.Info
}

func bindings(p *check.Pass) []binding {
	return check.Shared(p, func(p *check.Pass) (all []binding) {
		for _, s := range sourcesOf(p) {
			if len(s.launches) == 0 {
				continue
			}
			signatures := cuda.Signatures(context.Background(), s.Text().S)
			for _, l := range s.launches {
				params, ok := signatures[l.kernel]
				if !ok || l.args == nil || s.hasHoleIn(params) {
					continue
				}
				for _, info := range append([]*sema.Info{p.Info}, p.Under(l.call)...) {
					all = append(all, binding{l, s, params, info})
				}
			}
		}
		return all
	})
}

// hasHoleIn reports whether a parameter is no more than a value from Python, which may stand for several.
func (s *source) hasHoleIn(params []cuda.Param) bool {
	return slices.ContainsFunc(params, func(param cuda.Param) bool { return slices.Contains(s.holes, param.Span) })
}

// paired returns the arguments if there is one for each parameter, and otherwise nil.
func (b binding) paired() []syntax.Expr {
	if len(b.args) != len(b.params) {
		return nil
	}
	return b.args
}

func (b binding) relate(f *check.Finding, p *check.Pass, param cuda.Param) {
	p.Out.Relate(f.Finding, b.source.Text().Span(param.Span.Start, param.Span.End), "the parameter")
}

func checkArguments(p *check.Pass) {
	for _, b := range bindings(p) {
		if len(b.args) < len(b.params) {
			p.Report(b.call, "%s takes %d arguments, but the launch gives %d", b.kernel, len(b.params), len(b.args))
		}
		for i, arg := range b.paired() {
			param := b.params[i]
			if param.Pointer {
				checkArray(p, b, arg, param)
			} else if param.Bytes > 0 {
				checkScalar(p, b, arg, param)
			}
		}
	}
}

func checkArray(p *check.Pass, b binding, arg syntax.Expr, param cuda.Param) {
	given := arrays.Of(b.info, arg).Type
	isFloat, bytes, known := arrays.Number(given)
	// Code that takes bytes, or passes them, means to reinterpret them. So does code that reads a float's bits.
	reinterprets := param.Bytes <= 1 || bytes == 1 || bytes == param.Bytes && !param.Float
	differs := known && !reinterprets && (bytes != param.Bytes || isFloat != param.Float)
	if !differs && (given != "bool" || param.Bytes <= 1) {
		return
	}
	f := p.Report(arg, "%s holds %s, but the kernel reads it as %s", p.Code(arg), given, param.Code)
	b.relate(f, p, param)
	if p.CallOf(arg, "cupy.zeros") != nil && bytes >= param.Bytes && strings.HasPrefix(param.Code, "const ") {
		f.Guess("It does no harm while the array holds only zeros.")
	}
}

// isUncalledFloat reports whether x is annotated as a float, and the file shows no value of it.
func isUncalledFloat(info *sema.Info, x syntax.Expr) bool {
	param := info.Reaching(x).Param
	return param != nil && param.Default == nil && info.Path(param.Annotation) == "builtins.float" &&
		info.Given(info.ObjectOf(x)) == nil
}

func checkScalar(p *check.Pass, b binding, arg syntax.Expr, param cuda.Param) {
	given, value := arrays.ScalarType(b.info, arg), arg
	isAnnotated := given == "" && isUncalledFloat(b.info, arg)
	if isAnnotated {
		given = "float64"
	}
	converted, _ := arg.(*syntax.Call)
	if converted != nil && len(converted.Args) == 1 && arrays.TypeName(p.Info, converted.Fun) != "" {
		value = converted.Args[0].Value
	}
	if arrays.Of(b.info, arg).Known {
		b.relate(p.Report(arg, "%s is an array, but the kernel reads it as %s", p.Code(arg), param.Code), p, param)
	}
	isFloat, bytes, known := arrays.Number(given)
	// The launch copies the first bytes of a wider integer, which are its low ones.
	fits := isFloat == param.Float && (bytes == param.Bytes || !isFloat && bytes > param.Bytes)
	if !known || fits {
		return
	}
	f := p.Report(arg, "%s is passed as %s, but the kernel reads it as %s", p.Code(arg), given, param.Code)
	b.relate(f, p, param)
	if isAnnotated {
		f.Guess("That goes by the annotation. The callers may pass one of NumPy's numbers.")
	}
	wanted := fmt.Sprint("int", 8*param.Bytes)
	if param.Float {
		wanted = fmt.Sprint("float", 8*param.Bytes)
	}
	for _, module := range []string{"numpy.", "cupy."} {
		convert := p.Spelling(arg, module+wanted)
		if convert != "" {
			f.Fix(lint.Review, "Pass it as "+wanted, p.Replace(arg, convert+"("+p.File.Source(value)+")"))
		}
	}
}
