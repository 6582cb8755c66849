package porting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var changedSignature = &check.Rule{
	Rule:   lint.Describe(pages, "changed-signature", lint.Portability, lint.Error),
	OnFile: checkSignatures,
}

func checkSignatures(p *check.Pass) {
	if p.Toolkit.Major < cuda13.Major {
		return
	}
	changed := func(name string) bool { return catalog.SignatureChanges()[name] != nil }
	check.Pick(p, check.Calls(changed), func(_ *sema.Func, call *syntax.Call) {
		if isOwn(p, call.Callee()) {
			return
		}
		name := call.Callee().Ident
		change := catalog.SignatureChanges()[name]
		if !hasOldForm(p, call, change) || !p.Tree.Editable(call) && p.Repeats(name, call) {
			return
		}
		f := grade(p, p.Report(call.Fun, "since CUDA 13, %s takes %s", name, change.Summary).Covers(name),
			cuda13, lint.Info)
		library := catalog.LibraryOf(name)
		edit := newForm(p, call, change, library)
		f.Fix(lint.Review, "Keep both forms, under a version guard", guarded(p, call, library, edit))
		f.Fix(lint.Review, "Use the form of CUDA 13", edit)
	})
}

func hasOldForm(p *check.Pass, call *syntax.Call, change *catalog.SignatureChange) bool {
	switch n := len(call.Args); {
	case n < change.Least || n > change.Most:
		return false
	case change.Location >= 0:
		return p.Info.TypeOf(call.Args[change.Location]).IsInteger() || isHost(call.Args[change.Location]) ||
			p.Info.TypeOf(call.Args[change.Location]).Name == "CUdevice"
	case n > change.Least: // with its default argument, the new form has as many
		return p.Info.TypeOf(call.Args[change.Before]).IsInteger() && p.Words.Text(call.Args[change.Before]) != "0"
	}
	return true
}

func isHost(device syntax.Expr) bool {
	name, ok := device.(*syntax.Name)
	return ok && (name.Ident == "cudaCpuDeviceId" || name.Ident == "CU_DEVICE_CPU")
}

func newForm(p *check.Pass, call *syntax.Call, change *catalog.SignatureChange, library *catalog.Library) check.Change {
	args := make([]string, len(call.Args))
	for i, arg := range call.Args {
		args[i] = p.Words.Text(arg)
	}
	if i := change.Location; i >= 0 {
		location, device, host := "cudaMemLocation", "cudaMemLocationTypeDevice", "cudaMemLocationTypeHost"
		if library == catalog.Driver() {
			location, device, host = "CUmemLocation", "CU_MEM_LOCATION_TYPE_DEVICE", "CU_MEM_LOCATION_TYPE_HOST"
		}
		const intSize = 4
		kind, id := device, args[i]
		switch t := p.Info.TypeOf(call.Args[i]); {
		case isHost(call.Args[i]):
			kind, id = host, "0"
		case t.IsInteger() && (t.Unsigned || t.Size > intSize): // braces allow no narrowing
			id = "(int)(" + id + ")"
		}
		if p.Checks.IsC() {
			location = "(" + strings.Replace(location, "cuda", "struct cuda", 1) + ")"
		}
		args[i] = fmt.Sprintf("%s{%s, %s}", location, kind, id)
	}
	if change.Before >= 0 {
		args = slices.Insert(args, change.Before, change.Inserted)
	}
	if change.Dropped >= 0 {
		args = slices.Delete(args, change.Dropped, change.Dropped+1)
	}
	return p.Edit.Replace(call, p.Words.Text(call.Fun)+"("+strings.Join(args, ", ")+")")
}
