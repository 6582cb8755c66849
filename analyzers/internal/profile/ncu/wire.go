package ncu

import (
	"cmp"
	"encoding/binary"
	"errors"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A decoder reads protobuf messages, and keeps its first error.
type decoder struct{ err error }

// A field is one field of a message: a number, the bits of a float, or bytes.
type field struct {
	number uint64
	bytes  []byte
}

// fields yields a message's fields, by their numbers.
func (d *decoder) fields(message []byte) iter.Seq2[protowire.Number, field] {
	return func(yield func(protowire.Number, field) bool) {
		for len(message) > 0 {
			number, wireType, length := protowire.ConsumeField(message)
			if length < 0 {
				d.err = cmp.Or(d.err, errors.New("one of its records cannot be decoded"))
				return
			}
			_, _, tag := protowire.ConsumeTag(message)
			f := decodeField(wireType, message[tag:length])
			message = message[length:]
			if !yield(number, f) {
				return
			}
		}
	}
}

func decodeField(wireType protowire.Type, value []byte) (f field) {
	switch wireType {
	case protowire.VarintType:
		f.number, _ = protowire.ConsumeVarint(value)
	case protowire.Fixed32Type:
		f.number = uint64(binary.LittleEndian.Uint32(value))
	case protowire.Fixed64Type:
		f.number = binary.LittleEndian.Uint64(value)
	case protowire.BytesType:
		f.bytes, _ = protowire.ConsumeBytes(value)
	}
	return f
}

// get follows a path of field numbers into nested messages. It takes the first field of each number, and returns
// zero if there is none.
func (d *decoder) get(message []byte, path ...protowire.Number) field {
	for n, f := range d.fields(message) {
		switch {
		case n != path[0]:
		case len(path) == 1:
			return f
		default:
			return d.get(f.bytes, path[1:]...)
		}
	}
	return field{}
}

// each yields the bytes of a repeated field.
func (d *decoder) each(message []byte, number protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for n, f := range d.fields(message) {
			if n == number && !yield(f.bytes) {
				return
			}
		}
	}
}
