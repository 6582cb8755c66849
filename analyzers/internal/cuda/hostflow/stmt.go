package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// statements runs statements, and keeps track of where control goes.
type statements struct{ in *interpreter }

// A target is a loop or a switch that break and continue can leave.
type target struct {
	outer             *target
	scope             scope
	breaks, continues State
	// jumps counts the breaks and continues that were taken on a path that had not failed.
	jumps int
	// body is set for a loop.
	body syntax.Stmt
	// cases is set for a switch.
	cases *cases
}

// cases is what a switch's labels need.
type cases struct {
	entry State
	tag   Value
	// decided is true once a label is known to be the one that is taken.
	decided    bool
	hasDefault bool
}

func (sr *statements) exec(s syntax.Stmt) {
	switch s := s.(type) { // these can make code reachable again
	case nil:
		return
	case *syntax.Label:
		sr.label(s)
		return
	case *syntax.Block:
		sr.block(s)
		return
	}
	if !sr.in.step() {
		return
	}
	switch s := s.(type) {
	case *syntax.ExprStmt:
		sr.in.statement = s.X
		sr.in.eval(s.X)
		if name, ok := s.X.(*syntax.Name); ok && sr.in.object(name) == nil {
			sr.in.runUnknown() // a macro that was not seen
		}
		if sr.in.state.forks > 0 && isFatalReport(s.X) {
			sr.in.state = State{}
		}
	case *syntax.Decl:
		sr.declareAll(s)
	case *syntax.If:
		sr.ifStmt(s)
	case *syntax.Loop:
		sr.in.looper.loop(s)
	case *syntax.Switch:
		sr.switchStmt(s)
	case *syntax.Jump:
		sr.jump(s)
	case *syntax.Try:
		sr.try(s)
	case *syntax.Asm:
		sr.in.inliner.escapeArgs(sr.in.inliner.arguments(s.Operands, true))
	case *syntax.Bad:
		sr.in.trace.Unreadable = true
		sr.in.unreadable(s)
	}
}

func (sr *statements) block(b *syntax.Block) {
	outer := sr.scope()
	for _, s := range b.List {
		sr.exec(s)
		d, _ := s.(*syntax.Decl)
		if d != nil && len(d.Vars) > 0 && sr.in.objects.mayRunUnseen(sr.declaredType(d.Vars[0])) {
			sr.in.frame.unseen++
		}
	}
	sr.unwind(outer)
	sr.in.frame.objects, sr.in.frame.unseen = sr.in.frame.objects[:outer.objects], outer.unseen
}

func (sr *statements) declaredType(v *syntax.Var) *sema.Type {
	o := sr.in.program.Object(v.Name)
	if o != nil && !o.IsReference() && sr.in.lambdaEscaped {
		return sr.in.instance.ObjectType(o) // a scope guard is often declared as auto
	}
	return sr.in.instance.TypeOf(v.Type)
}

// A scope counts the variables that are live at some point, as an activation does.
type scope struct{ objects, unseen int }

func (sr *statements) scope() scope { return scope{len(sr.in.frame.objects), sr.in.frame.unseen} }

// unwind destroys the variables that were declared since outer.
func (sr *statements) unwind(outer scope) {
	sr.in.objects.destroy(outer.objects)
	if sr.in.frame.unseen > outer.unseen {
		sr.in.objects.destroyUnseen()
	}
}

func (sr *statements) declareAll(d *syntax.Decl) {
	if d.IsBinding() {
		sr.bind(d.Vars[0], d.Vars[1:])
		return
	}
	for _, v := range d.Vars {
		sr.declare(v)
	}
}

func (sr *statements) declare(v *syntax.Var) {
	o := sr.in.program.Object(v.Name)
	if o == nil || o.Kind != sema.Local {
		sr.in.memory.escape(sr.in.eval(v.Init))
		return
	}
	if o.Has(syntax.Static|syntax.Extern) && !o.Has(syntax.Shared) {
		// The initialiser runs on the first call only, so it is checked in its own function and in no caller.
		if !o.IsConst() && sr.in.frame.Site() == nil {
			sr.in.memory.escape(sr.in.eval(v.Init))
		}
		return
	}
	t := sr.in.instance.ObjectType(o)
	constructor := sr.in.objects.constructorOf(o)
	if constructor != nil {
		sr.in.objects.constructObject(o, constructor)
		return
	}
	var value Value
	switch {
	case o.IsReference():
		value = sr.in.reference(unwrap(v.Init))
	case v.Init != nil || t.Kind == sema.Opaque || t.Kind == sema.Vector:
		value = sr.in.objects.construct(t, v.Init, v)
	case t.Kind == sema.Pointer:
		value = Unset{}
	}
	p := sr.renew(o, v)
	if !o.IsReference() {
		sr.in.memory.noteStore(p, v.Name, value, v)
	}
	if list, ok := v.Init.(*syntax.List); ok && t.Kind == sema.Array {
		sr.initialiseArray(p, t, list, value)
	} else {
		sr.in.assign(p, value, v)
	}
	if t.IsDeviceContainer() && !o.IsReference() {
		sr.in.frame.objects = append(sr.in.frame.objects, o)
	}
}

// unwrap returns the single element of an initialiser list, or x itself.
func unwrap(x syntax.Expr) syntax.Expr {
	if list, ok := x.(*syntax.List); ok && len(list.Elems) == 1 && !list.Designated {
		return list.Elems[0]
	}
	return x
}

// renew gives o new storage, as each run of its declaration does.
func (sr *statements) renew(o *sema.Object, at syntax.Node) Pointer {
	if old := sr.in.heap.variables[o]; old != nil && !sr.in.state.exposed(old) {
		for _, c := range sr.in.state.cells(old) {
			if _, ok := c.value.(Status); !ok {
				sr.in.memory.drop(c.value, at)
			}
		}
		sr.in.state.setCells(old, nil)
	}
	delete(sr.in.heap.variables, o)
	p := sr.in.memory.variable(o)
	if !o.IsReference() && !o.Has(syntax.Extern) {
		p.Block.Size = sr.in.operators.sizeOf(sr.in.instance.ObjectType(o))
	}
	return p
}

// MayBeMany reports whether an element of a list was not read, as a pack's expansion is not.
func MayBeMany(x syntax.Expr) bool {
	unread := false
	syntax.Walk(x, func(n syntax.Node) bool {
		_, isBad := n.(*syntax.Bad)
		unread = unread || isBad
		return !unread
	})
	return unread
}

func (sr *statements) initialiseArray(p Pointer, t *sema.Type, list *syntax.List, value Value) {
	stride := sr.in.operators.sizeOf(t.Elem)
	if t.Len == nil && !list.Designated && t.Elem.Kind != sema.Array && !slices.ContainsFunc(list.Elems, MayBeMany) {
		p.Block.Size = stride.Mul(poly.Const(int64(len(list.Elems))))
	}
	elements, _ := value.(record)
	for _, c := range elements {
		sr.in.memory.store(p.plus(stride.Mul(c.offset)), c.value, nil)
	}
}

func (sr *statements) ifStmt(s *syntax.If) {
	sr.exec(s.Init)
	forks, jumps := sr.in.state.forks, sr.jumps()
	yes, no := sr.in.conditions.branch(s.Cond)
	decided := !yes.reachable() || !no.reachable()
	sr.in.state = yes
	if sr.in.inliner.endsProgram(s.Then) && sr.in.program.Unit.Tokens[s.First].Has(token.FromMacro) {
		sr.in.state = State{}
	}
	sr.exec(s.Then)
	yes, sr.in.state = sr.in.state, no
	sr.exec(s.Else)
	sr.in.state = sr.in.join(yes, sr.in.state)
	if !decided {
		sr.rejoin(forks, jumps)
	}
}

// jumps counts the jumps so far that leave the current statement.
func (sr *statements) jumps() int {
	n := sr.in.frame.jumps
	for t := sr.in.frame.target; t != nil; t = t.outer {
		n += t.jumps
	}
	return n
}

// rejoin sets the forks after a statement, given the counts before it. What
// follows is conditional only if some path has jumped away.
func (sr *statements) rejoin(forks, jumps int) {
	sr.in.state.forks = forks
	if sr.jumps() > jumps {
		sr.in.state.forks++
	}
}

func (sr *statements) switchStmt(s *syntax.Switch) {
	sr.exec(s.Init)
	c := &cases{tag: sr.in.eval(s.Tag)}
	forks, jumps := sr.in.state.forks, sr.jumps()
	if status, ok := c.tag.(Status); ok {
		sr.in.conditions.doubt(status)
	}
	c.entry, sr.in.state = sr.in.state, State{}
	_, ok := number(c.tag).Const()
	if !ok && c.entry.reachable() {
		c.entry.forks, c.entry.tests = c.entry.forks+1, sr.in.tick()
		c.entry = c.entry.noteTested(number(c.tag))
	}
	t := &target{outer: sr.in.frame.target, scope: sr.scope(), cases: c}
	sr.in.frame.target = t
	sr.exec(s.Body)
	sr.in.frame.target = t.outer
	sr.in.state = sr.in.join(sr.in.state, t.breaks)
	if !c.hasDefault && !c.decided {
		sr.in.state = sr.in.join(sr.in.state, c.entry)
	}
	sr.rejoin(forks, jumps)
}

func (sr *statements) label(l *syntax.Label) {
	if l.Name != "" {
		sr.gotoLabel(l)
		return
	}
	t := sr.in.frame.target
	if t == nil || t.cases == nil || t.cases.decided || !t.cases.entry.reachable() {
		return
	}
	c, current := t.cases, sr.in.state
	sr.in.state = c.entry
	c.hasDefault = c.hasDefault || l.Value == nil
	difference := number(sr.in.eval(l.Value)).Sub(number(c.tag))
	sr.in.state = current
	_, known := difference.Const()
	c.decided = difference.Is(0)
	if c.decided || !known {
		sr.in.state = sr.in.join(current, c.entry.assume(difference, poly.Interval{}))
	}
}

func (sr *statements) gotoLabel(l *syntax.Label) {
	sr.in.state = sr.in.join(sr.in.state, sr.in.frame.gotos[l.Name])
	delete(sr.in.frame.gotos, l.Name)
	tokens := sr.in.program.Unit.Tokens[l.Last:max(l.Last, sr.in.frame.Func.Decl.Last)]
	sr.in.steps += len(tokens) / hardStepsPerToken
	for i := range tokens {
		if tokens[i].Text == "goto" && i+1 < len(tokens) && tokens[i+1].Text == l.Name && sr.in.step() {
			// A jump back makes a loop, of which nothing is known.
			sr.in.state = State{symbols: sr.in.heap.symbols, forks: sr.in.state.forks + 1}
			sr.in.trace.Unreadable = true
			sr.in.runUnknown()
			return
		}
	}
}

func (sr *statements) jump(j *syntax.Jump) {
	var result Value
	if j.Result != nil {
		result = sr.result(j.Result)
	}
	taken := 0
	if sr.in.state.reachable() && !sr.in.state.failed {
		taken = 1
	}
	t := sr.in.frame.target
	for j.Keyword == "continue" && t != nil && t.cases != nil {
		t = t.outer
	}
	if t != nil && t.body != nil && (j.Keyword == "break" || j.Keyword == "continue") && sr.in.frame.caller == nil &&
		sr.in.iteration.Number == 0 {
		sr.in.memory.reportLeaks(j, t.body)
	}
	switch {
	case j.Keyword == "return":
		sr.unwind(scope{})
		sr.in.frame.jumps += taken
		sr.in.leave(result, j)
	case j.Keyword == "goto":
		sr.in.frame.jumps += taken
		if sr.in.frame.gotos == nil {
			sr.in.frame.gotos = map[string]State{}
		}
		sr.in.frame.gotos[j.Label] = sr.in.join(sr.in.frame.gotos[j.Label], sr.in.state)
	case t == nil:
	case j.Keyword == "break":
		sr.unwind(t.scope)
		t.jumps, t.breaks = t.jumps+taken, sr.in.join(t.breaks, sr.in.state)
	default:
		sr.unwind(t.scope)
		t.jumps, t.continues = t.jumps+taken, sr.in.join(t.continues, sr.in.state)
	}
	sr.in.state = State{}
}

// result evaluates what a return statement returns.
func (sr *statements) result(x syntax.Expr) Value {
	decl := sr.in.frame.Func.Decl
	if sema.IsReference(decl.Result) {
		return sr.in.reference(x)
	}
	if decl.Result.Builtin == "auto" {
		return sr.in.eval(x)
	}
	return sr.in.objects.construct(sr.in.instance.TypeOf(decl.Result), x, x)
}

// try runs the handlers on what holds both before and after the body.
func (sr *statements) try(s *syntax.Try) {
	before, first := sr.in.state, len(sr.in.acquired)
	sr.in.frame.handlers++
	sr.block(s.Body)
	sr.in.frame.handlers--
	after := sr.in.state
	thrown := sr.in.join(before, after)
	for _, handler := range s.Handlers {
		sr.in.state = thrown
		sr.in.state.forks, sr.in.state.failed = sr.in.state.forks+1, true
		sr.in.state.tests = sr.in.tick() // the exception may have come before any release
		for _, b := range slices.Backward(sr.in.acquired[:first]) {
			sr.in.state.update(b, func(f *Facts) { f.Life = agree(f.Life, Released) })
		}
		sr.in.runUnknown()
		sr.block(handler)
		after = sr.in.join(after, sr.in.state)
	}
	sr.in.state = after
}
