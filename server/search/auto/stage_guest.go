package auto

// Guest is another search, whose runs count towards the cost of this one's engine.
type Guest interface {
	// Turn does a small piece of work, and reports whether there was any to do.
	Turn() (worked bool, err error)
}

// guestStage gives its turns to Options.Guest.
type guestStage struct {
	*shared
	noHooks
}

func hasGuest(s *shared) bool { return s.options.Guest != nil }

func newGuestStage(s *shared) stage { return &guestStage{shared: s} }

func (s *guestStage) turn() (bool, error) { return s.options.Guest.Turn() }
