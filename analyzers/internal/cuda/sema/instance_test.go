package sema_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

func TestInstancesAreCanonical(t *testing.T) {
	const declarations = `
		template <int N> struct Config {};
		template <class T, int N = 4> void k(T *);
		typedef float real;
		const int four = 4;
		float *floats; double *doubles; Unseen *unseen;`
	for calls, same := range map[string]bool{
		"k(floats), k<real, four>(floats)":             true,
		"k<int32_t>(0), k<int, 2 + 2>(0)":              true,
		"k<Config<four>>(0), k<Config<4>>(0)":          true,
		"k(unseen), k<Unseen>(0)":                      true,
		"k<float[2]>(0), k<real[1 + 1]>(0)":            true,
		"k(floats), k(doubles)":                        false,
		"k<int>(0), k<unsigned>(0)":                    false,
		"k<float, 4>(0), k<float, 8>(0)":               false,
		"k<Config<4>>(0), k<Config<8>>(0)":             false,
		"k<lib::Int<4>>(0), k<lib::Int<8>>(0)":         false,
		"k<lib::A<4>::type>(0), k<lib::A<8>::type>(0)": false,
		"k<float, ONE>(0), k<float, OTHER>(0)":         false,
		"k(one), k(other)":                             false,
	} {
		info, x := probed(t, declarations+"void test() { probe(both("+calls+")); }")
		var instances []*sema.Instance
		for _, arg := range x.(*syntax.Call).Args {
			call := arg.(*syntax.Call)
			instances = append(instances, info.Generic().Called(info.Callee(call), call))
		}
		if got := instances[0] == instances[1]; got != same {
			t.Errorf("%s: %s and %s are the same: %t", calls, instances[0], instances[1], got)
		}
	}
}

func TestDispatch(t *testing.T) {
	const body = "[&] { k<scalar_t>(); }"
	for code, want := range map[string]string{
		`AT_DISPATCH_FLOATING_TYPES(t, "k", BODY)`:            "<float> <double>",
		`AT_DISPATCH_FLOATING_TYPES_AND_HALF(t, "k", (BODY))`: "<float> <double> <at::Half>",
		`AT_DISPATCH_INDEX_TYPES(t, "k", BODY)`:               "<int32_t> <int64_t>",
		`AT_DISPATCH_COMPLEX_TYPES_AND2(at::kBool, ScalarType::Byte, t, "k", BODY)`: "<c10::complex<float>> " +
			"<c10::complex<double>> <bool> <uint8_t>",
		`AT_DISPATCH_FLOATING_TYPES(at::kFloat, "k", BODY)`:                          "<float>",
		`AT_DISPATCH_V2(t, "k", AT_WRAP(BODY), AT_EXPAND(AT_FLOATING_TYPES), kHalf)`: "<float> <double> <at::Half>",
		`AT_DISPATCH_V2(t, "k", AT_WRAP(BODY), OUR_TYPES)`:                           "<?>",
		`BOOL_SWITCH(n > 0, kEven, BODY)`:                                            "<1> <0>",
		`AT_DISPATCH_SWITCH(t, "k", AT_DISPATCH_CASE(kInt, BODY) AT_DISPATCH_CASE_FLOATING_TYPES(BODY))`: "<int32_t> " +
			"<float> <double>",
		`OUR_DISPATCH(t, "k", BODY)`: "",
	} {
		info, x := probed(t, "void test() { probe("+strings.ReplaceAll(code, "BODY", body)+"); }")
		var cases []string
		for _, c := range info.Generic().Dispatch(x.(*syntax.Call)).Cases {
			cases = append(cases, c.Instance.String())
		}
		got := strings.Join(cases, " ")
		if got != want {
			t.Errorf("%s dispatches %s, want %s", code, got, want)
		}
	}
}

func TestMembers(t *testing.T) {
	const declarations = `
		struct Base { int first; };
		template <class T, int N> struct S : Base { char tag; T data[N]; union { short low; double wide; }; };`
	for _, test := range []struct {
		typ, member, wantType string
		offset                int64
	}{
		{"S<float, 3>", "first", "int", 0},
		{"S<float, 3>", "data", "float[]", 8},
		{"S<float, 3>", "low", "short", 24},
		{"S<char, 3>", "wide", "double", 8},
		{"S<float, UNSEEN>", "data", "float[]", 8},
		{"S<float, UNSEEN>", "low", "short", -1},
		{"S<float, 3>", "missing", "?", -1},
		{"float4", "z", "float", 8},
	} {
		info, x := probed(t, declarations+"void test() { "+test.typ+" s; probe(s); }")
		m := info.TypeOf(x).Member(test.member)
		if m.Type.String() != test.wantType || m.Offset != test.offset {
			t.Errorf("%+v: got %s at %d", test, m.Type, m.Offset)
		}
	}
}

// Each of these would take for ever, or overflow the stack, if it were followed to its end.
func TestEndlessDeclarationsHaveNoValue(t *testing.T) {
	for declarations, x := range map[string]string{
		"struct S { S inner; };": "sizeof(S)",
		"struct S : S {};":       "S::k",
		"using T = " + strings.Repeat("lib::A<", 60) + "int" + strings.Repeat(">", 60): "sizeof(T)",
		"const int a = a + 1;":    "a",
		"typedef T T[sizeof(T)];": "sizeof(T)",
		"template <int N> struct S { S<2 * N> a; S<2 * N + 1> b; };":                    "sizeof(S<1>)",
		"template <int N> struct S : S<N + 1>, S<N + 2> {};":                            "S<0>::k",
		"template <class T> struct S : S<S<T>>::type {};":                               "S<int>::k",
		"template <class T> using A = typename A<P<T, T>>::type;":                       "sizeof(A<int>)",
		"template <class T = decltype(f())> T f();":                                     "sizeof(f())",
		"template <int N = S<>::k> struct S { static const int k = N; };":               "S<>::k",
		"template <class T> auto f(T t) -> decltype(f(&t));":                            "sizeof(f(1))",
		"template <class T> auto f(T t, decltype(f(&t, 0))) -> T; long f(char *, int);": "sizeof(f(unseen, 1))",
	} {
		info, arg := probed(t, declarations+"; void test() { probe("+x+"); }")
		n, ok := info.Generic().Constant(arg)
		if ok {
			t.Errorf("%s %s = %d", declarations, x, n)
		}
	}
}
