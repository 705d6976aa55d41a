package lang

// Begin starts a group of changes, which end keeps or undoes. Groups may nest.
// The cost is in proportion to the names that change, however often they do.
func (s *Scope) Begin() (end func(keep bool)) {
	outer, before := s.before, map[symbol]*definition{}
	s.before = before
	return func(keep bool) {
		s.before = outer
		for name, d := range before {
			s.remember(name, d)
			if keep {
				continue
			}
			if s.remove(name); d != nil {
				s.insert(d)
			}
		}
	}
}

// remember notes what name meant before its first change in the current group.
func (s *Scope) remember(name symbol, d *definition) {
	if _, changed := s.before[name]; s.before != nil && !changed {
		s.before[name] = d
	}
}
