package build

// WellKnown lets a test check the list against the real libraries.
var WellKnown = wellKnown
