package programs

func (p *player) waits() []string  { return nil }
func (m *minder) deadlock() string { return "" }
