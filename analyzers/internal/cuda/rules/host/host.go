// Package host gathers the rules for host code. Below it is a package for each
// theme, in which each rule has a file, with its page beside it.
//
// Rules read the values and states that package hostflow recorded, and the roles
// that the catalog gives to arguments. They report only facts that hold on
// every path to a point, so what is unknown stays quiet.
package host

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/cost"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/interop"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/launch"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/library"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/lifetime"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/order"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/size"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/space"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/status"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/host/torch"
)

// Rules returns the rules in the order in which they run. Where two find fault
// with one call, the earlier names the cause.
func Rules() []*check.Rule {
	return slices.Concat(
		space.Rules(), size.Rules(), interop.Rules(), lifetime.Rules(), launch.Rules(), library.Rules(),
		torch.Rules(), order.Rules(), status.Rules(), cost.Rules())
}
