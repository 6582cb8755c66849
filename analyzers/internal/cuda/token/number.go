package token

import (
	"strconv"
	"strings"
)

// Integer reads the text of a Number token as an integer, and returns its
// suffix in lower case. It returns false for a floating literal, and for a
// value above the largest int64.
func Integer(text string) (value int64, suffix string, ok bool) {
	if text != "" && (text[0] != '0' || len(text) == 1) && !strings.ContainsFunc(text, isNoDigit) { // as most are
		n, err := strconv.Atoi(text)
		return int64(n), "", err == nil
	}
	digits := strings.TrimRight(text, "uUlLzZ")
	value, err := strconv.ParseInt(strings.ReplaceAll(digits, "'", ""), 0, 64)
	return value, strings.ToLower(text[len(digits):]), err == nil
}

func isNoDigit(c rune) bool { return c < '0' || c > '9' }

// IsFloat reports whether the text of a Number token is a floating literal.
func IsFloat(text string) bool {
	if len(text) > 1 && (text[1] == 'x' || text[1] == 'X') {
		return strings.ContainsAny(text, "pP")
	}
	return strings.ContainsAny(text, ".eE")
}

// Precedence returns how tightly a binary operator binds, from 1 for "||"
// upwards, or 0 if op is none. Assignments and the comma are none.
func Precedence(op string) int {
	switch op {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", ">", "<=", ">=", "<=>":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	case ".*", "->*":
		return 11
	}
	return 0
}

// Fold applies a binary operator to two integers. It returns false where C++
// leaves the result undefined, and for an operator that is not arithmetic.
func Fold(op string, x, y int64) (int64, bool) {
	switch op {
	case "+":
		return x + y, true
	case "-":
		return x - y, true
	case "*":
		return x * y, true
	case "&":
		return x & y, true
	case "|":
		return x | y, true
	case "^":
		return x ^ y, true
	case "/", "%":
		if y == 0 {
			return 0, false
		}
		if op == "/" {
			return x / y, true
		}
		return x % y, true
	case "<<", ">>":
		if y < 0 || y > 63 {
			return 0, false
		}
		if op == "<<" {
			return x << y, true
		}
		return x >> y, true
	}
	return compare(op, x, y)
}

func compare(op string, x, y int64) (int64, bool) {
	var holds bool
	switch op {
	case "==":
		holds = x == y
	case "!=":
		holds = x != y
	case "<":
		holds = x < y
	case ">":
		holds = x > y
	case "<=":
		holds = x <= y
	case ">=":
		holds = x >= y
	case "&&":
		holds = x != 0 && y != 0
	case "||":
		holds = x != 0 || y != 0
	default:
		return 0, false
	}
	if holds {
		return 1, true
	}
	return 0, true
}
