package sema

import (
	"maps"
	"math"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// maxUsings bounds a chain of base classes or using-directives, which broken
// code can make circular.
const maxUsings = 4

// A scope maps names to objects.
type scope struct {
	parent *scope
	names  map[string]*Object
	// sealed holds a namespace's names as they were at the end of each source file, but for the last.
	sealed []map[string]*Object
	// usings holds the base classes, or the namespaces that were opened here.
	usings []*scope
	// name is set in a namespace's own scope.
	name string
	// record is set in a record's own scope.
	record *Record
	// template is the innermost template that the scope lies in, or nil.
	template *template
}

func (s *scope) nested() *scope { return &scope{parent: s, template: s.template} }

func (s *scope) declare(o *Object) {
	if s.names == nil {
		s.names = map[string]*Object{}
	}
	s.names[o.Name] = o
}

// latest stands for the source file that is being read, or for the last.
const latest = math.MaxInt

// seal keeps the names of s, and of the namespaces in it, as they are at the end of a source file.
func (s *scope) seal(part int) {
	s.sealed = append(s.sealed, make([]map[string]*Object, part+1-len(s.sealed))...)
	s.sealed[part] = maps.Clone(s.names)
	for _, o := range s.names {
		if o.Kind == Namespace && len(o.members.sealed) <= part {
			o.members.seal(part)
		}
	}
}

// member looks for name in s and in what s uses, but not around s.
func (s *scope) member(name string, depth int) *Object { return s.memberIn(latest, name, depth) }

// memberIn is member for code in one of a unit's source files, which cannot see what later ones declare.
func (s *scope) memberIn(part int, name string, depth int) *Object {
	names := s.names
	if part < len(s.sealed) {
		names = s.sealed[part]
	}
	if o := names[name]; o != nil || depth == maxUsings {
		return o
	}
	for _, used := range s.usings {
		if o := used.memberIn(part, name, depth+1); o != nil {
			return o
		}
	}
	return nil
}

func (s *scope) lookup(name string) *Object { return s.lookupIn(latest, name) }

func (s *scope) lookupIn(part int, name string) *Object {
	for ; s != nil; s = s.parent {
		if o := s.memberIn(part, name, 0); o != nil {
			return o
		}
	}
	return nil
}

// qualifier returns the scope that name's qualifier leads to from s, or nil.
func (s *scope) qualifier(name *syntax.Name) *scope {
	if o := s.resolve(name.Qualifier); o != nil {
		return o.members
	}
	return nil
}

func (s *scope) resolve(name *syntax.Name) *Object {
	if name.Qualifier == nil {
		return s.lookup(name.Ident)
	}
	if inner := s.qualifier(name); inner != nil {
		return inner.member(name.Ident, 0)
	}
	return nil
}
