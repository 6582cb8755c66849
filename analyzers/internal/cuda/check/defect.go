package check

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// Defects counts the compile errors of the kinds that an edit can cause: code that does
// not parse, a local that is declared twice, used outside its scope or initialised from itself,
// and a jump past an initialisation. Some may be false, so only a rise in the count means anything.
func (tree *Tree) Defects() int {
	count := tree.Info.File.Skipped
	for _, f := range tree.Info.Funcs {
		count += tree.defectsIn(f)
	}
	return count
}

func (tree *Tree) defectsIn(f *sema.Func) (count int) {
	locals := map[string]bool{}
	var unbound []*syntax.Name
	var gotos []*syntax.Jump
	members := map[*syntax.Name]bool{}
	for _, n := range f.Nodes() {
		switch n := n.(type) {
		case *syntax.Var:
			if n.Name != nil {
				locals[n.Name.Ident] = true
				count += tree.selfReferences(n)
			}
		case *syntax.Member:
			members[n.Name] = true
		case *syntax.Name:
			if n.Qualifier == nil && tree.Info.Object(n) == nil && !members[n] {
				unbound = append(unbound, n)
			}
		case *syntax.Jump:
			if n.Keyword == "goto" {
				gotos = append(gotos, n)
			}
		}
	}
	for _, name := range unbound {
		if locals[name.Ident] {
			count++
		}
	}
	for _, n := range f.Nodes() {
		if block, ok := n.(*syntax.Block); ok {
			count += redeclarations(block) + bypasses(block, gotos)
			if block.Open {
				count++
			}
		}
	}
	return count
}

func (tree *Tree) selfReferences(v *syntax.Var) (count int) {
	if v.Init == nil {
		return 0
	}
	syntax.Walk(v.Init, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok && name.Ident == v.Name.Ident && name.Qualifier == nil {
			count++
		}
		unary, ok := n.(*syntax.Unary)
		return !ok || unary.Op != "sizeof"
	})
	return count
}

// variables returns those that a statement declares by name.
func variables(stmt syntax.Stmt) (named []*syntax.Var) {
	if decl, ok := stmt.(*syntax.Decl); ok {
		for _, v := range decl.Vars {
			if v.Name != nil {
				named = append(named, v)
			}
		}
	}
	return named
}

func redeclarations(block *syntax.Block) (count int) {
	declared := map[string]bool{}
	for _, stmt := range block.List {
		for _, v := range variables(stmt) {
			if declared[v.Name.Ident] {
				count++
			}
			declared[v.Name.Ident] = true
		}
	}
	return count
}

// bypasses counts the initialisations in block that a switch or a goto can jump past, to a label in it.
func bypasses(block *syntax.Block, gotos []*syntax.Jump) (count int) {
	var initialised []*syntax.Var
	for _, stmt := range block.List {
		for _, v := range variables(stmt) {
			if v.Init != nil && !v.Specs.Has(syntax.Static) {
				initialised = append(initialised, v)
			}
		}
		label, isLabel := stmt.(*syntax.Label)
		if !isLabel {
			continue
		}
		if label.Name == "" {
			count += len(initialised)
		}
		for _, jump := range gotos {
			for _, v := range initialised {
				if jump.Label == label.Name && (jump.First < v.First || jump.First > block.Last) {
					count++
				}
			}
		}
	}
	return count
}
