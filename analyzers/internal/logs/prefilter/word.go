package prefilter

// A word is a part of a phrase that has no space. Only there is the distance between two bytes the same in each text.
type word struct {
	phrase     string
	start, end int
}

// known returns the stretch of the phrase that stands at a fixed distance from the word: it, and a space on each side.
func (w word) known() (start, end int) { return max(w.start-1, 0), min(w.end+1, len(w.phrase)) }

// patternAt returns what an occurrence can have at an offset in or beside the word.
func (w word) patternAt(offset int) (p pattern) {
	start, end := w.known()
	for i := range p {
		switch at := offset + i; {
		case at < start || at >= end:
			p[i] = anyClass
		case at < w.start:
			p[i] = gapEnd
		case at == w.end:
			p[i] = gapStart
		default:
			p[i] = classesOf(w.phrase[at : at+1])
		}
	}
	return p
}
