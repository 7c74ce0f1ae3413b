package output

// Diff is what a campaign made of the lines that --diff names.
type Diff struct {
	// File is the value of --diff.
	File string `json:"file"`
	// Lines counts the added and changed lines that have code in the target. Each of them is counted
	// in Reached, or listed in Unreached or in Unknown.
	Lines   int `json:"lines"`
	Reached int `json:"reached"`
	// Unreached is never null.
	Unreached []ChangedLine `json:"unreached"`
	// Unknown has the lines of which no site tells whether they ran, and those that need a guess at an
	// uninitialised local.
	Unknown []ChangedLine `json:"unknown,omitempty"`
	// Absent names the diff's C and C++ files that are not in the target. Unmatched names those whose
	// text at the build was not the diff's, so that some of their lines are left out.
	Absent    []string `json:"absent_files,omitempty"`
	Unmatched []string `json:"unmatched_files,omitempty"`
}

// ChangedLine is a line of a Diff.
type ChangedLine struct {
	// Location is FILE:LINE, and Source is the line's text.
	Location string `json:"location"`
	Source   string `json:"source"`
}
