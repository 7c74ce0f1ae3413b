package tool

// Crashes implements Tool.
func (*Fizz) Crashes() string { return "out/findings/*/input" }

// Crashes implements Tool.
func (LibFuzzer) Crashes() string { return "artifacts/crash-*" }

// Crashes implements Tool.
func (AFL) Crashes() string { return "out/default/crashes/id*" }
