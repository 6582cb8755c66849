package syntax

// A class groups the keywords by the part that they play. Those from
// builtinWord on can start a declaration.
type class uint8

const (
	plainWord class = iota
	reservedWord
	builtinWord
	qualifierWord
	specifierWord
	// attributeWord may be followed by arguments in parentheses.
	attributeWord
	tagWord
)

func wordClass(word string) class {
	switch word {
	case "if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "return", "goto",
		"try", "catch", "throw", "new", "delete", "sizeof", "operator", "template", "namespace", "using",
		"public", "private", "protected", "static_assert", "asm", "__asm", "__asm__", "true", "false", "nullptr",
		"and", "or", "not", "xor", "bitand", "bitor", "noexcept", "requires",
		"static_cast", "reinterpret_cast", "const_cast", "dynamic_cast":
		return reservedWord
	case "void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "auto",
		"wchar_t", "char16_t", "char32_t", "__int64", "__int128", "_Bool":
		return builtinWord
	case "const", "volatile", "__restrict__", "__restrict", "restrict", "__volatile__":
		return qualifierWord
	case "static", "extern", "typedef", "constexpr", "consteval", "constinit", "inline", "virtual", "friend",
		"mutable", "register", "thread_local", "typename", "_Noreturn", "__inline", "__inline__", "__forceinline",
		"__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__", "__forceinline__",
		"__noinline__", "__grid_constant__", "__extension__", "__stdcall", "__cdecl", "CUDART_CB", "CUDAAPI":
		return specifierWord
	case "__attribute__", "__attribute", "__declspec", "alignas", "__align__", "__builtin_align__",
		"__launch_bounds__", "__cluster_dims__", "__maxnreg__", "explicit", "_Pragma", "__pragma":
		return attributeWord
	case "struct", "class", "union", "enum", "decltype", "typeof", "__typeof", "__typeof__":
		return tagWord
	}
	return plainWord
}

// IsKeyword reports whether word belongs to the language, or to a compiler's extensions of it.
func IsKeyword(word string) bool { return wordClass(word) != plainWord }

func specifier(word string) Specs {
	switch word {
	case "static", "thread_local":
		return Static
	case "extern":
		return Extern
	case "typedef":
		return Typedef
	case "constexpr", "consteval":
		return Constexpr
	case "virtual", "override":
		return Virtual
	case "friend":
		return Friend
	case "volatile":
		return Volatile
	case "noreturn", "__noreturn__", "_Noreturn":
		return NoReturn
	case "__global__":
		return Global
	case "__device__":
		return Device
	case "__host__":
		return Host
	case "__shared__":
		return Shared
	case "__constant__":
		return Constant
	case "__managed__":
		return Managed
	case "packed", "__packed__", "aligned", "__aligned__", "align", "no_unique_address", "vector_size":
		return Irregular
	}
	return 0
}

// symbolFor returns the operator that a word such as "and" stands for, or word itself.
func symbolFor(word string) string {
	switch word {
	case "and":
		return "&&"
	case "or":
		return "||"
	case "not":
		return "!"
	case "xor":
		return "^"
	case "bitand":
		return "&"
	case "bitor":
		return "|"
	}
	return word
}

func isWordOperator(word string) bool { return word != "not" && symbolFor(word) != word }

// A role is what a name was declared as.
type role uint8

const (
	typeName role = iota
	templateName
)

// names holds the roles of names, whatever their scopes. Those that a function's
// body declares are kept apart, so that no body's parse depends on another's.
type names struct {
	outer *names
	// horizon, unless it is 0, hides the roles that outer got after the token at that index.
	horizon int
	// since holds, for each role, 1 + the index of the token at which a name got it.
	since [templateName + 1]map[string]int
}

// note gives a name a role from here on.
func (p *parser) note(name string, r role) {
	since := &p.names.since[r]
	if *since == nil {
		*since = map[string]int{}
	}
	if (*since)[name] == 0 {
		(*since)[name] = p.pos + 1
	}
}

func (n *names) has(name string, r role) bool {
	for horizon := 0; n != nil; n, horizon = n.outer, n.horizon {
		since := n.since[r][name]
		if since > 0 && (horizon == 0 || since <= horizon+1) {
			return true
		}
	}
	return false
}
