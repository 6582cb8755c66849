package analyzers

import (
	"bytes"
	"encoding/gob"
	"errors"
	"sync"
)

// An entryCodec is a gob stream that has carried an empty entry already. Later ones come without the description of
// their types, which would cost more than most entries do.
type entryCodec struct {
	stream  bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// entryCodecs holds the idle ones. One that has failed is not put back.
var entryCodecs sync.Pool

func takeEntryCodec() (*entryCodec, error) {
	c, ok := entryCodecs.Get().(*entryCodec)
	if ok {
		c.stream.Reset()
		return c, nil
	}
	c = new(entryCodec)
	c.encoder, c.decoder = gob.NewEncoder(&c.stream), gob.NewDecoder(&c.stream)
	return c, errors.Join(c.encoder.Encode(new(entry)), c.decoder.Decode(new(entry)))
}

func encodeEntry(e *entry) ([]byte, error) {
	c, err := takeEntryCodec()
	if err != nil {
		return nil, err
	}
	err = c.encoder.Encode(e)
	if err != nil {
		return nil, err
	}
	defer entryCodecs.Put(c)
	return bytes.Clone(c.stream.Bytes()), nil
}

func decodeEntry(data []byte) (*entry, error) {
	c, err := takeEntryCodec()
	if err != nil {
		return nil, err
	}
	e := new(entry)
	c.stream.Write(data)
	err = c.decoder.Decode(e)
	if err != nil {
		return nil, err
	}
	entryCodecs.Put(c)
	return e, nil
}
