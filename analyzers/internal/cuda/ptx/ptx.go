// Package ptx splits the text of an asm statement into instructions. It gives them no meaning.
package ptx

import (
	"slices"
	"strings"
)

// An Instruction is one statement of PTX.
type Instruction struct {
	// Predicate is the register that guards the instruction, or "". Negated is true for @!p.
	Predicate string
	Negated   bool
	// Opcode has its modifiers, as in "ld.shared.v4.b32".
	Opcode string
	// Operands are as written, without spaces.
	Operands []string
}

// Is reports whether the opcode is prefix, with any further modifiers.
func (in Instruction) Is(prefix string) bool {
	rest, ok := strings.CutPrefix(in.Opcode, prefix)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == ':')
}

// Modifiers returns the parts of the opcode, without sub-qualifiers such as "::cta".
func (in Instruction) Modifiers() []string {
	parts := strings.Split(in.Opcode, ".")
	for i, part := range parts {
		parts[i], _, _ = strings.Cut(part, "::")
	}
	return parts
}

// Has reports whether the opcode has a modifier.
func (in Instruction) Has(modifier string) bool { return slices.Contains(in.Modifiers(), modifier) }

// Operand returns the operand at an index, or "" if there is none.
func (in Instruction) Operand(i int) string {
	if i >= len(in.Operands) {
		return ""
	}
	return in.Operands[i]
}

// Registers returns the names and numbers in an operand, such as "%0" and "16" in "[%0+16]".
func Registers(operand string) []string {
	return strings.FieldsFunc(operand, isSeparator)
}

func isSeparator(r rune) bool {
	switch r {
	case '{', '}', '[', ']', ',', '+', '|', '!':
		return true
	}
	return false
}

// Parse reads text as it stands in a C string, with its escapes. Declarations and labels are left out.
func Parse(text string) (instructions []Instruction) {
	var code strings.Builder
	for line := range strings.SplitSeq(strings.ReplaceAll(text, `\t`, " "), `\n`) {
		line, _, _ = strings.Cut(line, "//")
		code.WriteString(line + " ")
	}
	for statement := range strings.SplitSeq(code.String(), ";") {
		var in Instruction
		words := strings.Fields(strings.TrimLeft(statement, "{} \t"))
		for len(words) > 0 && (words[0] == "{" || strings.HasSuffix(words[0], ":")) {
			words = words[1:]
		}
		if len(words) > 0 && words[0][0] == '@' {
			in.Predicate, in.Negated = strings.CutPrefix(words[0][1:], "!")
			words = words[1:]
		}
		if len(words) == 0 || words[0][0] == '.' {
			continue
		}
		rest := words[0] + " " + strings.Join(words[1:], "")
		end := strings.IndexAny(rest, " [{")
		in.Opcode, in.Operands = rest[:end], operands(strings.ReplaceAll(rest[end:], " ", ""))
		instructions = append(instructions, in)
	}
	return instructions
}

// operands splits a list at the commas that no bracket encloses.
func operands(list string) (items []string) {
	depth, start := 0, 0
	for i, r := range list {
		switch {
		case r == '{' || r == '[':
			depth++
		case r == '}' || r == ']':
			depth--
		case r == ',' && depth == 0:
			items, start = append(items, list[start:i]), i+1
		}
	}
	if start < len(list) {
		items = append(items, list[start:])
	}
	return items
}
