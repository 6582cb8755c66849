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
	// fill, unless it is nil, declares the members of a deferred class.
	fill func()
	// horizon is set while fill runs. The members do not see what namespaces got after the token at that index.
	horizon int
	// history is set in a namespace's own scope.
	history *history
}

// A history says at which token a namespace first got each name, and each of its usings.
type history struct {
	// now is the index of the first token of the declaration that is being resolved.
	now    *int
	names  map[string]int
	usings map[*scope]int
}

func (info *Info) newNamespace(parent *scope, name string) *scope {
	return &scope{parent: parent, name: name, history: &history{&info.at, map[string]int{}, map[*scope]int{}}}
}

// complete makes sure that a class's members are declared.
func (s *scope) complete() {
	fill := s.fill
	if fill != nil {
		s.fill = nil
		fill()
	}
}

// open makes the members of used visible in s.
func (s *scope) open(used *scope) {
	s.usings = append(s.usings, used)
	if s.history != nil {
		s.history.usings[used] = *s.history.now
	}
}

func (s *scope) nested() *scope { return &scope{parent: s, template: s.template} }

func (s *scope) declare(o *Object) {
	if s.names == nil {
		s.names = map[string]*Object{}
	}
	if s.history != nil && s.names[o.Name] == nil {
		s.history.names[o.Name] = *s.history.now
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
	return s.memberBefore(part, 0, name, depth)
}

// memberBefore is like memberIn. Unless horizon is 0, it ignores what a namespace got after the token at that index.
func (s *scope) memberBefore(part, horizon int, name string, depth int) *Object {
	s.complete()
	names, bounded := s.names, horizon != 0 && s.history != nil
	if part < len(s.sealed) {
		names = s.sealed[part]
	}
	o := names[name]
	if o != nil && bounded && s.history.names[name] > horizon {
		o = nil
	}
	if o != nil || depth == maxUsings {
		return o
	}
	for _, used := range s.usings {
		if bounded && s.history.usings[used] > horizon {
			continue
		}
		o = used.memberBefore(part, horizon, name, depth+1)
		if o != nil {
			return o
		}
	}
	return nil
}

func (s *scope) lookup(name string) *Object { return s.lookupIn(latest, name) }

func (s *scope) lookupIn(part int, name string) *Object {
	for horizon := 0; s != nil; s = s.parent {
		horizon = max(horizon, s.horizon)
		o := s.memberBefore(part, horizon, name, 0)
		if o != nil {
			return o
		}
	}
	return nil
}

// qualifier returns the scope that name's qualifier leads to from s, or nil.
func (s *scope) qualifier(name *syntax.Name) *scope {
	o := s.resolve(name.Qualifier)
	if o != nil {
		return o.members
	}
	return nil
}

func (s *scope) resolve(name *syntax.Name) *Object {
	if name.Qualifier == nil {
		return s.lookup(name.Ident).completed()
	}
	inner := s.qualifier(name)
	if inner != nil {
		return inner.member(name.Ident, 0).completed()
	}
	return nil
}
