// Package interop holds the rules about resources that CUDA shares with OpenGL or Direct3D.
package interop

import (
	"cmp"
	"embed"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{bufferNotReady, repeatedRegistration, mappingOrder, bufferChanged, neverUnregistered}
}

func registers(call *hostflow.Call) bool {
	return call.Acquired != nil && call.Acquired.Resource.Family == "graphics"
}

func unregisters(call *hostflow.Call) bool {
	return call.API.Takes(catalog.Free) && call.API.Param(0).Resource != nil &&
		call.API.Param(0).Resource.Family == "graphics"
}

// object returns the argument of a registration that names the graphics API's object.
func object(call *hostflow.Call) *hostflow.Arg {
	return cmp.Or(call.Arg(catalog.GLBuffer), call.Arg(catalog.GraphicsObject))
}

// sameAPI returns the runtime function of the given name, or its twin if like is a call of the driver API.
func sameAPI(like *hostflow.Call, name string) string {
	if like.API.Library == catalog.Driver() {
		return "cu" + strings.TrimPrefix(name, "cuda")
	}
	return name
}

func everUnregisters(p *check.Pass) bool {
	return p.Tree.Mentions("cudaGraphicsUnregisterResource", "cuGraphicsUnregisterResource")
}
