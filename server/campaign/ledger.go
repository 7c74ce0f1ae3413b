package campaign

// writeLedger is called about once a second, and a last time when the suite is final.
func (c *campaign) writeLedger(bool) error { return nil }
