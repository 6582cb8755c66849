package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A target is a loop or a switch that break and continue can leave.
type target struct {
	outer             *target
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

func (in *interpreter) exec(s syntax.Stmt) {
	switch s := s.(type) { // these can make code reachable again
	case nil:
		return
	case *syntax.Label:
		in.label(s)
		return
	case *syntax.Block:
		in.block(s)
		return
	}
	if !in.step() {
		return
	}
	switch s := s.(type) {
	case *syntax.ExprStmt:
		in.statement = s.X
		in.eval(s.X)
	case *syntax.Decl:
		for _, v := range s.Vars {
			in.declare(v)
		}
	case *syntax.If:
		in.ifStmt(s)
	case *syntax.Loop:
		in.loop(s)
	case *syntax.Switch:
		in.switchStmt(s)
	case *syntax.Jump:
		in.jump(s)
	case *syntax.Try:
		in.try(s)
	case *syntax.Asm:
		in.escapeArgs(in.arguments(s.Operands, true))
	case *syntax.Bad:
		in.trace.Unreadable = true
		in.unreadable(s)
	}
}

func (in *interpreter) block(b *syntax.Block) {
	destructs, outer := false, len(in.frame.objects)
	for _, s := range b.List {
		in.exec(s)
		if d, ok := s.(*syntax.Decl); ok && len(d.Vars) > 0 {
			destructs = destructs || in.mayWaitUnseen(in.TypeOf(d.Vars[0].Type))
		}
	}
	in.destroy(outer)
	in.frame.objects = in.frame.objects[:outer]
	if destructs && in.state.reachable() {
		in.state.order.forget(in.tick())
	}
}

func (in *interpreter) declare(v *syntax.Var) {
	o := in.Object(v.Name)
	if o == nil || o.Kind != sema.Local {
		in.escape(in.eval(v.Init))
		return
	}
	if o.Has(syntax.Static|syntax.Extern) && !o.Has(syntax.Shared) {
		if !o.IsConst() {
			in.escape(in.eval(v.Init)) // it runs on the first call only
		}
		return
	}
	t := in.ObjectType(o)
	if constructor := in.constructorOf(o); constructor != nil {
		in.constructObject(o, constructor)
		return
	}
	var value Value
	switch {
	case o.IsReference():
		value = in.reference(unwrap(v.Init))
	case v.Init != nil || t.Kind == sema.Opaque || t.Kind == sema.Vector:
		value = in.construct(t, v.Init, v)
	case t.Kind == sema.Pointer:
		value = Unset{}
	}
	p := in.renew(o, v)
	if !o.IsReference() {
		in.noteStore(p, v.Name, value, v)
	}
	if list, ok := v.Init.(*syntax.List); ok && t.Kind == sema.Array {
		in.initialiseArray(p, t, list, value)
	} else {
		in.assign(p, value, v)
	}
	if t.IsDeviceContainer() && !o.IsReference() {
		in.frame.objects = append(in.frame.objects, o)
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
func (in *interpreter) renew(o *sema.Object, at syntax.Node) Pointer {
	if old := in.variables[o]; old != nil && !in.state.exposed(old) {
		for _, c := range in.state.cells(old) {
			if _, ok := c.value.(Status); !ok {
				in.drop(c.value, at)
			}
		}
		in.state.setCells(old, nil)
	}
	delete(in.variables, o)
	p := in.variable(o)
	if !o.IsReference() && !o.Has(syntax.Extern) {
		p.Block.Size = in.sizeOf(in.ObjectType(o))
	}
	return p
}

func (in *interpreter) initialiseArray(p Pointer, t *sema.Type, list *syntax.List, value Value) {
	stride := in.sizeOf(t.Elem)
	if t.Len == nil && !list.Designated && t.Elem.Kind != sema.Array {
		p.Block.Size = stride.Mul(poly.Const(int64(len(list.Elems))))
	}
	elements, _ := value.(record)
	for _, c := range elements {
		in.store(p.plus(stride.Mul(c.offset)), c.value, nil)
	}
}

func (in *interpreter) ifStmt(s *syntax.If) {
	in.exec(s.Init)
	forks, jumps := in.state.forks, in.jumps()
	yes, no := in.branch(s.Cond)
	decided := !yes.reachable() || !no.reachable()
	in.state = yes
	if in.endsProgram(s.Then) && in.Unit.Tokens[s.First].Has(token.FromMacro) {
		in.state = State{}
	}
	in.exec(s.Then)
	yes, in.state = in.state, no
	in.exec(s.Else)
	in.state = in.join(yes, in.state)
	if !decided {
		in.rejoin(forks, jumps)
	}
}

// jumps counts the jumps so far that leave the current statement.
func (in *interpreter) jumps() int {
	n := in.frame.jumps
	for t := in.frame.target; t != nil; t = t.outer {
		n += t.jumps
	}
	return n
}

// rejoin sets the forks after a statement, given the counts before it. What
// follows is conditional only if some path has jumped away.
func (in *interpreter) rejoin(forks, jumps int) {
	in.state.forks = forks
	if in.jumps() > jumps {
		in.state.forks++
	}
}

func (in *interpreter) switchStmt(s *syntax.Switch) {
	in.exec(s.Init)
	c := &cases{tag: in.eval(s.Tag)}
	forks, jumps := in.state.forks, in.jumps()
	if status, ok := c.tag.(Status); ok {
		in.doubt(status)
	}
	c.entry, in.state = in.state, State{}
	if _, ok := number(c.tag).Const(); !ok && c.entry.reachable() {
		c.entry.forks, c.entry.tests = c.entry.forks+1, in.tick()
		c.entry = c.entry.noteTested(number(c.tag))
	}
	t := &target{outer: in.frame.target, cases: c}
	in.frame.target = t
	in.exec(s.Body)
	in.frame.target = t.outer
	in.state = in.join(in.state, t.breaks)
	if !c.hasDefault && !c.decided {
		in.state = in.join(in.state, c.entry)
	}
	in.rejoin(forks, jumps)
}

func (in *interpreter) label(l *syntax.Label) {
	if l.Name != "" {
		in.gotoLabel(l)
		return
	}
	t := in.frame.target
	if t == nil || t.cases == nil || t.cases.decided || !t.cases.entry.reachable() {
		return
	}
	c, current := t.cases, in.state
	in.state = c.entry
	c.hasDefault = c.hasDefault || l.Value == nil
	difference := number(in.eval(l.Value)).Sub(number(c.tag))
	in.state = current
	_, known := difference.Const()
	c.decided = difference.Is(0)
	if c.decided || !known {
		in.state = in.join(current, c.entry.assume(difference, poly.Interval{}))
	}
}

func (in *interpreter) gotoLabel(l *syntax.Label) {
	in.state = in.join(in.state, in.frame.gotos[l.Name])
	delete(in.frame.gotos, l.Name)
	tokens := in.Unit.Tokens[l.Last:max(l.Last, in.frame.Func.Decl.Last)]
	in.steps += len(tokens) / hardStepsPerToken
	for i := range tokens {
		if tokens[i].Text == "goto" && i+1 < len(tokens) && tokens[i+1].Text == l.Name && in.step() {
			// A jump back makes a loop, of which nothing is known.
			in.state = State{symbols: in.symbols, forks: in.state.forks + 1}
			in.trace.Unreadable = true
			in.runUnknown()
			return
		}
	}
}

func (in *interpreter) jump(j *syntax.Jump) {
	var result Value
	if j.Result != nil {
		result = in.result(j.Result)
	}
	taken := 0
	if in.state.reachable() && !in.state.failed {
		taken = 1
	}
	t := in.frame.target
	for j.Keyword == "continue" && t != nil && t.cases != nil {
		t = t.outer
	}
	if t != nil && t.body != nil && (j.Keyword == "break" || j.Keyword == "continue") && in.frame.caller == nil &&
		in.iteration.Number == 0 {
		in.reportLeaks(j, t.body)
	}
	switch {
	case j.Keyword == "return":
		in.destroy(0)
		in.frame.jumps += taken
		in.leave(result, j)
	case j.Keyword == "goto":
		in.frame.jumps += taken
		if in.frame.gotos == nil {
			in.frame.gotos = map[string]State{}
		}
		in.frame.gotos[j.Label] = in.join(in.frame.gotos[j.Label], in.state)
	case t == nil:
	case j.Keyword == "break":
		t.jumps, t.breaks = t.jumps+taken, in.join(t.breaks, in.state)
	default:
		t.jumps, t.continues = t.jumps+taken, in.join(t.continues, in.state)
	}
	in.state = State{}
}

// result evaluates what a return statement returns.
func (in *interpreter) result(x syntax.Expr) Value {
	decl := in.frame.Func.Decl
	if sema.IsReference(decl.Result) {
		return in.reference(x)
	}
	if decl.Result.Builtin == "auto" {
		return in.eval(x)
	}
	return in.construct(in.TypeOf(decl.Result), x, x)
}

// try runs the handlers on what holds both before and after the body.
func (in *interpreter) try(s *syntax.Try) {
	before, first := in.state, len(in.acquired)
	in.frame.handlers++
	in.block(s.Body)
	in.frame.handlers--
	after := in.state
	thrown := in.join(before, after)
	for _, handler := range s.Handlers {
		in.state = thrown
		in.state.forks, in.state.failed = in.state.forks+1, true
		for _, b := range slices.Backward(in.acquired[:first]) {
			in.state.update(b, func(f *Facts) { f.Life = agree(f.Life, Released) })
		}
		in.runUnknown()
		in.block(handler)
		after = in.join(after, in.state)
	}
	in.state = after
}
