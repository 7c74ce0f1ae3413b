package executor

// Rules are what a campaign decides about how a run may end, beyond what the target's file says.
type Rules struct{ TestComp, WantsExits, WantsHangs bool }

// Rules returns those that the target runs under.
func (t *Target) Rules() Rules { return Rules{t.TestComp, t.command.WantsExits, t.command.WantsHangs} }

// Under returns the same target under other rules, for a worker that serves several campaigns.
func (t *Target) Under(r Rules) *Target {
	other := *t
	other.TestComp, other.command.WantsExits = r.TestComp, r.WantsExits
	other.command.WantsHangs = r.WantsHangs
	return &other
}

// Command is what the target was opened with.
func (t *Target) Command() Command { return t.command }
