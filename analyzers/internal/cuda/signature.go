package cuda

import (
	"context"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Param is a parameter of a kernel, for a language that launches it with no compiler to check the arguments.
type Param struct {
	// Code is its declaration, and Span locates that.
	Code string
	Span lint.Span
	// Pointer is true for a pointer. Bytes and Float then describe what it points to.
	Pointer bool
	// Bytes is 0 for anything but a plain number.
	Bytes int
	Float bool
}

// Signatures returns the parameters of each kernel that a text defines once, by name. It reads no header.
func Signatures(ctx context.Context, text string) map[string][]Param {
	cfg := preproc.Config{Keep: isKeyword, Defines: []string{"__CUDACC__"}}
	unit := preproc.Run(ctx, &lint.Document{Text: text}, token.Scan(text).Tokens, cfg)
	info := sema.Check(unit, syntax.Parse(unit.Tokens), nil)
	signatures, defined := map[string][]Param{}, map[string]bool{}
	for _, f := range info.Funcs {
		if !f.IsKernel() {
			continue
		}
		params := []Param{}
		for _, v := range f.Decl.Params {
			params = append(params, paramOf(info, v))
		}
		signatures[f.Name] = params
		if defined[f.Name] {
			delete(signatures, f.Name)
		}
		defined[f.Name] = true
	}
	return signatures
}

func paramOf(info *sema.Info, v *syntax.Var) Param {
	t, written := info.TypeOf(v.Type), info.Written(v)
	p := Param{Code: written.Text(), Span: written.Span, Pointer: t.IsAddress()}
	if p.Pointer {
		t = t.Elem
	}
	if t.Kind == sema.Integer || t.Kind == sema.Floating {
		p.Bytes, p.Float = t.Size, t.Kind == sema.Floating
	}
	return p
}
