package sema_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A topic holds constant expressions over some declarations. All of it is valid
// CUDA, so that nvcc can confirm each value.
type topic struct {
	name, declarations string
	values             map[string]int64
	// unknown lists expressions that sema must give no value, since it cannot be sure of one.
	unknown []string
}

var topics = []topic{constants, layouts, unsureLayouts, packedLayouts, classTemplates, functionTemplates, overloads}

func TestFacts(t *testing.T) {
	t.Run("in the file", func(t *testing.T) { checkFacts(t, false) })
	t.Run("in a header, whose declarations are deferred", func(t *testing.T) { checkFacts(t, true) })
}

func checkFacts(t *testing.T, inHeader bool) {
	for _, topic := range topics {
		constant := func(x string) (int64, bool) {
			header, text := "", "\nvoid test() { probe("+x+"); }"
			if inHeader {
				header = topic.declarations
			} else {
				text = topic.declarations + text
			}
			info, arg := probedAfter(t, header, text)
			return info.Generic().Constant(arg)
		}
		for x, want := range topic.values {
			got, ok := constant(x)
			if !ok || got != want {
				t.Errorf("%s: %s = %d (known: %t), want %d", topic.name, x, got, ok, want)
			}
		}
		for _, x := range topic.unknown {
			got, ok := constant(x)
			if ok {
				t.Errorf("%s: %s = %d, want no value", topic.name, x, got)
			}
		}
	}
}

func TestToolkitAgreesWithFacts(t *testing.T) {
	nvcc := os.Getenv("WARPLINT_NVCC")
	if nvcc == "" {
		t.Skip("WARPLINT_NVCC is not set")
	}
	var source strings.Builder
	source.WriteString("#include <algorithm>\n#include <cstdint>\n#include <type_traits>\n#include <cuda_fp16.h>\n")
	for _, topic := range topics {
		fmt.Fprintf(&source, "namespace %s {\n%s\n", topic.name, topic.declarations)
		for x, want := range topic.values {
			fmt.Fprintf(&source, "static_assert((long long)(%s) == %d);\n", x, want)
		}
		source.WriteString("}\n")
	}
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "facts.cu"), []byte(source.String()), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), nvcc, "--ptx", "-w", "-std=c++17", "facts.cu")
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

var constants = topic{
	name: "constants",
	declarations: `
		const int kTile = 16, kArea = kTile * kTile;
		constexpr unsigned char kWrapped = 300 - 1;
		constexpr int kBraced{7};
		int variable = 3;
		extern const int elsewhere;
		enum { A, B, C = 10, D };
		enum class Mode : short { Fast = 2, Slow };
		namespace n { constexpr long kBig = 1L << 40; }
		constexpr int ceilDiv(int a, int b = 4) { return (a + b - 1) / b; }
		constexpr int log2(int n) { if (n <= 1) return 0; const int rest = log2(n / 2); return rest + 1; }
		constexpr int sum(int n) { int s = 0; for (int i = 0; i < n; i++) s += i; return s; }
		constexpr int endless(int n) { return endless(n + 1) + endless(n + 2); }
		int plain() { return 1; }`,
	values: map[string]int64{
		"kArea": 256, "kWrapped": 43, "kBraced": 7, "B": 1, "D": 11, "(int)Mode::Slow": 3, "n::kBig >> 38": 4,
		"-7 / 2": -3, "-7 % 2": -1, "~0u": 1<<32 - 1, "0u - 1": 1<<32 - 1, "-1 < 1u": 0, "-1L < 1u": 1,
		"(short)70000": 4464, "bool(4)": 1, "1u << 31": 1 << 31, "0x10 + 0b11 + 010 + 1'000": 1027, "'a'": 97,
		"kTile > 8 ? 1 : variable": 1, "false && variable": 0, "!kTile || kArea": 1,
		"ceilDiv(9)": 3, "ceilDiv(kArea, 100)": 3, "log2(1024)": 10, "std::max(kTile, 32)": 32,
	},
	unknown: []string{
		"variable", "elsewhere", "UNSEEN", "plain()", "sum(4)", "endless(0)", "1 / 0", "1 << 32", "65536 * 65536",
		"2147483647 + 1", "0ull - 1", "(int)2.5", "(1L << 62) * 4",
	},
}

var layouts = topic{
	name: "layouts",
	declarations: `
		struct Point { float x, y, z; };
		struct Padded { char a; double b; short c; };
		struct Nested { char tag; Padded inner[2]; };
		struct Empty {};
		struct Vectors { char a; float4 b; char c; float3 d; char e; double2 f; uchar3 g; half2 h; };
		struct alignas(32) Wide { int n; };
		struct __align__(16) Triple { float x, y, z; };
		struct Field { char a; alignas(8) char b; alignas(double) char c; };
		union Either { char bytes[5]; int n; };
		struct Anonymous { char tag; union { int n; double d; }; };
		struct Derived : Point { double w; };
		struct OnEmpty : Empty { int n; };
		struct Members { static const int k = 3; typedef int T; T a[k]; int f() { return 0; } static_assert(k, ""); };
		struct Links { char c; Links *next; int &ref; void (*call)(int); };
		enum Small : char { S };
		enum Plain { P };
		typedef struct { short a[2][3]; Small s; } Old;`,
	values: map[string]int64{
		"sizeof(Point)": 12, "sizeof(Padded)": 24, "sizeof(Nested)": 56, "sizeof(Empty)": 1, "sizeof(Vectors)": 96,
		"sizeof(Wide)": 32, "sizeof(Triple)": 16, "sizeof(Field)": 24, "sizeof(Either)": 8, "sizeof(Anonymous)": 16,
		"sizeof(Derived)": 24, "sizeof(OnEmpty)": 4, "sizeof(Members)": 12, "sizeof(Links)": 32, "sizeof(Small)": 1,
		"sizeof(Plain)": 4, "sizeof(Old)": 14, "sizeof(Point[10])": 120, "sizeof(dim3)": 12, "sizeof(short3)": 6,
		"sizeof(Point[2][3])": 72,
	},
}

var unsureLayouts = topic{
	name: "unsureLayouts",
	declarations: `
		struct Bits { int a : 3, b : 5; };
		struct Gap { char a; int : 0; char b; };
		struct Virtual { virtual void f(); int n; };
		struct __attribute__((packed)) Packed { char a; int b; };
		struct After { char a; int b; } __attribute__((packed));
		struct Padded { Padded(); int a; char b; };
		struct InPadding : Padded { char c; };
		struct One { int a; };
		struct Two : One, Padded {};
		struct Shared : virtual One {};
		typedef int __attribute__((aligned(16))) Aligned;
		struct WithAlias { char a; Aligned b; };
		struct Holder { Bits bits; };
		struct Library { std::true_type member; };`,
	unknown: []string{
		"sizeof(Bits)", "sizeof(Gap)", "sizeof(Virtual)", "sizeof(Packed)", "sizeof(After)", "sizeof(InPadding)",
		"sizeof(Two)", "sizeof(Shared)", "sizeof(WithAlias)", "sizeof(Holder)", "sizeof(Library)", "sizeof(Unseen)",
	},
}

var packedLayouts = topic{
	name:         "packedLayouts",
	declarations: "#pragma pack(push, 1)\nstruct Header { char a; int b; };\n#pragma pack(pop)",
	unknown:      []string{"sizeof(Header)"},
}

var classTemplates = topic{
	name: "classTemplates",
	declarations: `
		template <int N, class T = float, int Bytes = N * sizeof(T)> struct Config {
			static constexpr int kTile = N, kBytes = Bytes;
			enum { kHalf = N / 2 };
			using type = T;
			struct Storage { T data[N]; char flag; };
			template <int M> static constexpr int times() { return N * M; }
		};
		template <class C> struct Kernel : C { static constexpr int kThreads = 2 * C::kTile; typename C::type one; };
		using Small = Config<8, double>;
		template <int N> using Doubled = Config<2 * N>;
		template <class T> constexpr int kWidth = 16 / sizeof(T);
		template <class T> constexpr int kSpecial = 1;
		template <> constexpr int kSpecial<int> = 2;

		template <class T> struct Acc { using type = T; };
		template <> struct Acc<half> { using type = float; };
		template <class T> struct Acc<T *> { using type = char[sizeof(T) + 1]; };
		template <class T, int N> struct Pack;
		template <> struct Pack<float, 4> { static const int k = 1; };
		template <class T> struct Pack<T, 2> { static const int k = 2; };
		template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
		template <> struct Factorial<0> { static const int value = 1; };
		template <class T> struct IsConst { static const bool value = false; };
		template <class T> struct IsConst<const T> { static const bool value = true; };
		template <class C> struct TileOf;
		template <int N, class T> struct TileOf<Config<N, T>> { static const int value = N; };
		template <int N> struct Endless { static const int value = Endless<N + 1>::value; };
		template <class... Ts> struct Count { static const int value = sizeof...(Ts); };`,
	values: map[string]int64{
		"Config<64>::kTile": 64, "Config<64>::kBytes": 256, "Config<4, char, 9>::kBytes": 9, "Config<64>::kHalf": 32,
		"sizeof(Small::type)": 8, "sizeof(Small::Storage)": 72, "Small::times<3>()": 24, "Doubled<5>::kTile": 10,
		"Kernel<Small>::kThreads": 16, "Kernel<Config<3>>::kTile": 3, "sizeof(Kernel<Small>)": 8, "kWidth<short>": 8,
		"sizeof(Acc<half>::type)": 4, "sizeof(Acc<__half>::type)": 4, "sizeof(Acc<short>::type)": 2,
		"sizeof(Acc<int *>::type)": 5, "Pack<float, 4>::k": 1, "Pack<char, 1 + 1>::k": 2, "Factorial<5>::value": 120,
		"TileOf<Small>::value": 8,

		"std::is_same<Small, Config<4 + 4, double, 64>>::value": 1, "std::is_same_v<Small::type, float>": 0,
		"std::is_same_v<int32_t, int>": 1, "std::is_floating_point<Small::type>::value": 1,
		"sizeof(std::conditional_t<(sizeof(int) > 2), double, char>)":  8,
		"sizeof(typename std::conditional<false, double, char>::type)": 1,
	},
	unknown: []string{
		"Config<UNSEEN>::kTile", "sizeof(Acc<Unseen>::type)", "Pack<float, 3>::k", "IsConst<const int>::value",
		"Endless<0>::value", "Count<int, int>::value", "kSpecial<float>", "std::is_same_v<Unseen, float>",
	},
}

var functionTemplates = topic{
	name: "functionTemplates",
	declarations: `
		template <class T, int N> struct Vec { T data[N]; };
		extern double *doubles;
		extern short shorts[6];
		extern Vec<int, 3> vec;
		template <class T> T element(const T *);
		template <class T, int N> Vec<T, N> copy(T (&)[N]) { return {}; }
		template <class T, int N> Vec<T, 2 * N> twice(const Vec<T, N> &);
		template <class Out = short, class In> Out convert(In);
		template <class T = char> T fallback(T *);
		template <int N = 1024> constexpr int size() { return N; }
		template <class T> constexpr int lanes() { if constexpr (sizeof(T) == 2) return 8; else return 4; }
		template <class T> constexpr int special() { return 1; }
		template <> constexpr int special<double>() { return 2; }
		template <int N> struct Outer { template <int M> static constexpr int sum(); };
		template <int K> template <int M> constexpr int Outer<K>::sum() { return K + M; }`,
	values: map[string]int64{
		"sizeof(element(doubles))": 8, "sizeof(element(shorts))": 2, "sizeof(copy(shorts))": 12,
		"sizeof(twice(vec))": 24, "sizeof(convert(1.0))": 2, "sizeof(convert<long>(1))": 8,
		"sizeof(fallback(doubles))": 8, "size()": 1024, "size<>()": 1024, "size<3>()": 3, "lanes<half>()": 8,
		"lanes<float>()": 4, "special<float>()": 1, "special<double>()": 2, "Outer<1>::sum<2>()": 3,
	},
	unknown: []string{"sizeof(element(unseen))", "sizeof(fallback(unseen))", "special<Unseen>()"},
}

// The size of each overload's result tells which was chosen.
var overloads = topic{
	name: "overloads",
	declarations: `
		template <int N> struct R { char c[N]; };
		struct Plain { int n; };
		struct Base {};
		struct Derived : Base {};
		extern float floats[4], *pointer;
		extern int *ints;
		extern half h;
		extern float4 four;
		extern Plain plain;
		extern Derived *derived;
		R<1> number(int) { return {}; }
		R<2> number(float) { return {}; }
		R<3> number(double) { return {}; }
		R<4> number(half) { return {}; }
		R<5> number(float4) { return {}; }
		R<6> number(Plain) { return {}; }
		R<1> put(float *, float);
		R<2> put(int *, int) { return {}; }
		R<1> put(float *, float) { return {}; }
		R<1> address(void *) { return {}; }
		R<2> address(int *) { return {}; }
		R<3> address(Base *) { return {}; }
		template <class T> R<1> mixed(T) { return {}; }
		R<2> mixed(int) { return {}; }
		template R<1> mixed(char);
		R<1> constness(float *) { return {}; }
		R<2> constness(const float *) { return {}; }
		R<1> wide(long) { return {}; }
		R<2> wide(double) { return {}; }
		R<1> second(Base *, int) { return {}; }
		R<2> second(Base *, float) { return {}; }
		struct Methods { R<1> f(int) { return {}; } R<2> f(float) { return {}; } } methods;`,
	values: map[string]int64{
		"sizeof(number(1))": 1, "sizeof(number('a'))": 1, "sizeof(number(1.0f))": 2, "sizeof(number(1.0f * 2))": 2,
		"sizeof(number(1.0))": 3, "sizeof(number(h))": 4, "sizeof(number(four))": 5, "sizeof(number(plain))": 6,
		"sizeof(put(floats, 1))": 1, "sizeof(put(ints, 1.0f))": 2, "sizeof(address(pointer))": 1,
		"sizeof(address(ints))": 2, "sizeof(mixed(1))": 2, "sizeof(mixed('a'))": 1, "sizeof(mixed<int>(1))": 1,
		"sizeof(wide(1.0f))": 2, "sizeof(second(derived, 1))": 1, "sizeof(methods.f(1.0f))": 2,
	},
	unknown: []string{
		"sizeof(number(unseen))", "sizeof(constness(pointer))", "sizeof(wide(1))", "sizeof(address(derived))",
		"sizeof(mixed(unseen))",
	},
}
