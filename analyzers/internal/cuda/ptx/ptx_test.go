package ptx_test

import (
	"reflect"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/ptx"
)

func TestParse(t *testing.T) {
	got := ptx.Parse(`{\n\t.reg .pred p; // a; b\n AGAIN: setp.ne.b32 p, %2, 0;\n` +
		`@!p ld.shared::cta.v2.b32{%0, %1}, [%3 + 8];\n}\n cp.async.commit_group;`)
	want := []ptx.Instruction{
		{Opcode: "setp.ne.b32", Operands: []string{"p", "%2", "0"}},
		{Predicate: "p", Negated: true, Opcode: "ld.shared::cta.v2.b32", Operands: []string{"{%0,%1}", "[%3+8]"}},
		{Opcode: "cp.async.commit_group"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v", got)
	}
	load := got[1]
	if !load.Is("ld.shared") || load.Is("ld.share") || !load.Has("shared") || load.Operand(2) != "" {
		t.Errorf("%s is misread", load.Opcode)
	}
}
