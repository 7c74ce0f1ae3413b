package language

// Strays is punctuation that causes syntax errors: one of its bytes at most places of a text, and the
// whole string nearly anywhere.
const Strays = ",)=]*}<&>("

// Damage appends a copy of the parent that few parsers would accept: stray punctuation is put in
// near its start, and at two more places.
func (m *Mutator) Damage(buffer []byte) []byte {
	const earlyTokens = 8
	r, t := m.random, &m.parent
	chosen := [...]int{r.Below(min(earlyTokens, t.last())), r.Below(t.last()), r.Below(t.last())}
	for i := range t.last() {
		buffer = append(buffer, t.bytes[t.tokens[i].from:t.tokens[i+1].from]...)
		for _, each := range chosen {
			if each == i {
				buffer = append(buffer, Strays[r.Below(len(Strays))], ' ')
			}
		}
	}
	return buffer
}
