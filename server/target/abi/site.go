package abi

// #include "region.h"
import "C"

// Role says why a site is instrumented; see enum fizz_role.
type Role uint8

// The roles.
const (
	Condition Role = C.FIZZ_CONDITION
	Fault     Role = C.FIZZ_FAULT
	Branch    Role = C.FIZZ_BRANCH
	Error     Role = C.FIZZ_ERROR
	Loop      Role = C.FIZZ_LOOP
	Hazard    Role = C.FIZZ_HAZARD
)

// Flags of a site; see enum fizz_site_flags.
const (
	SiteBranches = C.FIZZ_SITE_BRANCHES
	SitePointers = C.FIZZ_SITE_POINTERS
	SiteStrings  = C.FIZZ_SITE_STRINGS
	SiteCase     = C.FIZZ_SITE_CASE
)

// Features is a set of things that a program has; see enum fizz_module_feature.
type Features uint32

// The features.
const (
	Constructor Features = C.FIZZ_CONSTRUCTOR
	Destructor  Features = C.FIZZ_DESTRUCTOR
	ThreadLocal Features = C.FIZZ_THREAD_LOCAL
	Sanitizer   Features = C.FIZZ_SANITIZER
	SharedCode  Features = C.FIZZ_SHARED_CODE
	StaticLink  Features = C.FIZZ_STATIC_LINK
)

// WatchLookup is the level of a guide's Watch at which the target notes the indices into a table.
const WatchLookup = C.FIZZ_WATCH_LOOKUP
