package suite

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"
)

// The texts of the two Test-Comp properties.
const (
	CoverBranches = "COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )"
	CoverError    = "COVER( init(main()), FQL(COVER EDGES(@CALL(reach_error))) )"
)

// Metadata says what a suite is for.
type Metadata struct {
	Specification string // CoverBranches or CoverError
	ProgramFile   string
	ProgramHash   string // SHA-256, in hex
	Bits          int    // 32 or 64
}

const metadataFormat = declaration +
	`<!DOCTYPE test-metadata PUBLIC "+//IDN sosy-lab.org//DTD test-format test-metadata 1.1//EN" ` +
	`"https://sosy-lab.org/test-format/test-metadata-1.1.dtd">
<test-metadata>
  <sourcecodelang>C</sourcecodelang>
  <producer>fizz</producer>
  <specification>%s</specification>
  <programfile>%s</programfile>
  <programhash>%s</programhash>
  <entryfunction>main</entryfunction>
  <architecture>%dbit</architecture>
  <creationtime>%s</creationtime>
</test-metadata>
`

// XML returns the content of metadata.xml.
func (m Metadata) XML(created time.Time) []byte {
	return fmt.Appendf(nil, metadataFormat, escape(m.Specification), escape(m.ProgramFile),
		escape(m.ProgramHash), m.Bits, created.Format("2006-01-02T15:04:05-07:00"))
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}
