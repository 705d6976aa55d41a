package rare

import (
	"math/bits"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/lang/program"
)

// A group is a weighted sample of some part of a column's mass.
type group struct {
	z cloud
	// weights sum to 1, and ess is their effective number.
	weights []float64
	ess     float64
	logMass float64

	column int
	// logSizes are the logs of the column's distance from its centre.
	logSizes []float64
	// breadth is the number of coordinates that the search chose.
	breadth int
	kind    kind
	// late marks a group found when the work was running out.
	late bool
	// served counts the times that the proposal was extended for it.
	served int
}

// A kind is how a group was found.
type kind int

const (
	scouted kind = iota // by looking where the mass might be
	climbed             // by a climb along a route
	fringe              // it is one level of a climb
)

// The work that the searches for all the columns may take.
const wholeWork, routeWork, scanWork = 700e6, 150e6, 150e6

// search collects groups for a column in several ways, since each can miss what another finds.
func (s *rescue) search(column, columns int) {
	c := &s.columns[column]
	s.followClues(column)
	s.scatter(column)
	whole, separate := s.guide.ways(s.Program.Outputs[column], c.centre)
	c.route = s.guide.compile(whole)
	// Deep climbs must be affordable too: a few hundred levels of five moves.
	s.climbWhole(column, min(wholeWork/columns/(1200*s.pointWork(c.route)), 1024), wholeWork/columns)
	if len(s.inputs) > 1 {
		s.scan(column, scanWork/columns)
	}
	s.ration(routeWork/columns, spreadOrder(len(separate)), func(i int) {
		s.follow(column, s.guide.compile(separate[i]), fewestClimbers, c.logMass, routeWork/columns/2)
	})
	s.groups = slices.DeleteFunc(s.groups, func(g *group) bool { return g.column == column && g.logMass < c.logMass+logNegligible })
}

// ration tries things in order while the work lasts. If it runs out, what the last of them found is marked.
func (s *rescue) ration(allowed int, order []int, try func(int)) {
	start, early := s.spent(), len(s.groups)
	for _, i := range order {
		if s.spent()-start > allowed || s.ctx.Err() != nil {
			for _, g := range s.groups[early:] {
				g.late = true
			}
			return
		}
		if s.spent()-start <= allowed/2 {
			early = len(s.groups)
		}
		try(i)
	}
}

// spreadOrder returns the numbers below n, in such an order that the first few are spread among them.
func spreadOrder(n int) (order []int) {
	width := bits.Len(uint(n))
	for i := range 1 << width {
		if next := int(bits.Reverse(uint(i)) >> (bits.UintSize - width)); next < n {
			order = append(order, next)
		}
	}
	return order
}

const fewestClimbers = 256

// climbWhole climbs a column's whole route with about n points. That climb becomes the main one unless it does worse than an earlier.
func (s *rescue) climbWhole(column, n, allowed int) {
	c, known := &s.columns[column], len(s.groups)
	l := s.follow(column, c.route, max(n/references*references, fewestClimbers), -inf, allowed)
	if c.main != nil && !l.finished {
		return
	}
	c.ladder = l
	if len(s.groups) > known && s.groups[known].kind == climbed {
		c.main = s.groups[known]
	}
}

// deepen climbs again, with as many points as it can afford.
func (s *rescue) deepen(hard []int) {
	const most, work = 8192, 150e6
	for _, i := range hard {
		if l := s.columns[i].ladder; l != nil {
			allowed := work / len(hard)
			s.climbWhole(i, min(allowed/(l.pointWork+1), most), 3*allowed)
		}
	}
}

// follow climbs a route with n points, and adds what it finds. It returns nil if the route is constant.
func (s *rescue) follow(column int, p *program.Program, n int, logKnown float64, allowed int) *ladder {
	s.work += 5 * len(s.Program.Code)
	breadth := len(p.Draws())
	if breadth == 0 {
		return nil
	}
	l := s.ascend(p, n, logKnown, allowed)
	if len(l.shells) == 0 {
		return l
	}
	all := group{z: make(cloud, len(s.inputs)), logMass: l.logMass, breadth: breadth, kind: climbed}
	for _, shell := range l.shells {
		for j, x := range shell.z {
			all.z[j] = append(all.z[j], x...)
		}
		for _, w := range shell.weights {
			all.weights = append(all.weights, w*scalar.Exp(shell.logMass-l.logMass))
		}
	}
	_, squares := simd.Moments(all.weights, 0, 1)
	// This many of a climb's points, being related, are worth one independent point.
	kinship := min(1+float64(breadth)/4, 3)
	all.ess = 1 / squares / kinship
	s.add(column, s.thinned(all, n))
	for _, shell := range l.shells {
		if len(l.shells) > 1 {
			shell.breadth, shell.kind, shell.ess = breadth, fringe, shell.ess/kinship
			s.add(column, s.thinned(shell, 128))
		}
	}
	return l
}

// thinned returns n points of a group, with equal weights.
func (s *rescue) thinned(g group, n int) group {
	g.z, g.ess = g.z.pick(s.dice.resample(g.weights, n)), min(g.ess, float64(n))
	g.weights = slices.Repeat(k(1/float64(n)), n)
	return g
}

// add completes a group's points with plain draws, and keeps it if it may matter.
func (s *rescue) add(column int, g group) {
	c := &s.columns[column]
	if !(g.logMass > c.logMass+logNegligible) {
		return
	}
	for j := range g.z {
		if g.z[j] == nil {
			g.z[j] = s.plainScores(j, len(g.weights))
		}
	}
	g.column = column
	if g.logSizes == nil {
		g.logSizes = s.logSizes(g.z)[column]
	}
	if g.kind != scouted {
		// A route is one term, which others may cancel or outweigh, so it counts only where the column is not at its centre.
		if !slices.ContainsFunc(g.logSizes, func(size float64) bool { return size > -inf }) {
			return
		}
	}
	s.groups = append(s.groups, &g)
	if !c.measured {
		c.logMass = max(c.logMass, g.logMass)
	}
}

// plainScores returns n plain draws of a coordinate. Groups share them, to save space.
func (s *rescue) plainScores(j, n int) []float64 {
	if n <= len(s.plain[j]) {
		return s.plain[j][:n]
	}
	x := make([]float64, n)
	s.dice.fill(standardNormal, x)
	return x
}

// scout adds a group of points, each of which stands for a region of the given log probability.
func (s *rescue) scout(column int, z cloud, logP []float64, breadth int) {
	g := group{z: z, weights: logP, logSizes: s.logSizes(z)[column], breadth: breadth}
	simd.Add(g.weights, g.weights, g.logSizes)
	g.logMass, g.ess = normalise(g.weights)
	s.add(column, g)
}

func logNormalDensity(z float64) float64 { return -z*z/2 - 0.9189385332046727 }

// followClues looks where the diagnostics found the column to be large.
func (s *rescue) followClues(column int) {
	clues, inputs := s.Reports[column].Clues(), s.Reports[column].Inputs()
	for _, region := range clues.Regions {
		n := len(region.Points)
		z := s.plain.pick(where(n, func(int) bool { return true }))
		for i, point := range region.Points {
			for at, input := range inputs {
				if j, ok := s.coordinate[input]; ok {
					z[j][i] = point[at]
				}
			}
		}
		s.scout(column, z, slices.Repeat(k(region.LogP-scalar.Log(float64(n))), n), len(inputs))
	}
	if len(clues.Mesh) < 2 {
		return
	}
	const perCell = 8
	var scores, logP []float64
	for i, hi := range clues.Mesh[1:] {
		lo := clues.Mesh[i]
		for step := range perCell {
			z := lo + (hi-lo)*(float64(step)+s.dice.Float64())/perCell
			scores, logP = append(scores, z), append(logP, logNormalDensity(z)+scalar.Log((hi-lo)/perCell))
		}
	}
	// The column depends on this input alone.
	s.scout(column, slices.Repeat(cloud{scores}, len(s.inputs)), logP, 1)
}

// scatter draws from wider normal laws, which in a few dimensions find any large region, even with no slope leading to it.
func (s *rescue) scatter(column int) {
	const mostInputs = 12
	if len(s.inputs) > mostInputs {
		return
	}
	n := s.plain.size()
	for _, sd := range []float64{2, 4, 12} {
		z, logP := newCloud(len(s.inputs), n), slices.Repeat(k(float64(len(s.inputs))*scalar.Log(sd)-scalar.Log(float64(n))), n)
		for _, x := range z {
			s.dice.fill(standardNormal, x)
			for i, v := range x {
				x[i], logP[i] = sd*v, logP[i]+v*v*(1-sd*sd)/2
			}
		}
		s.scout(column, z, logP, len(s.inputs))
	}
}

// scan takes each input far out by itself. That is how a sum of heavy terms gets large, and a climb may not think of it.
func (s *rescue) scan(column, allowed int) {
	const n, nearest = 256, 2.5
	span := scalar.Log(maxScore / nearest)
	// Each law has a turn before any has a second.
	used, turn := map[int]bool{}, make([]int, len(s.inputs))
	for _, input := range s.Reports[column].Inputs() {
		if j, ok := s.coordinate[input]; ok {
			used[j] = true
		}
	}
	for _, alike := range s.alike {
		for i, at := range spreadOrder(len(alike)) {
			turn[alike[at]] = i
		}
	}
	order := where(len(s.inputs), func(j int) bool { return used[j] })
	slices.SortStableFunc(order, func(a, b int) int { return turn[a] - turn[b] })
	s.ration(allowed, order, func(j int) {
		for _, side := range []float64{1, -1} {
			z, logP := s.plain.part(0, n), make([]float64, n)
			z[j] = make([]float64, n)
			for i := range z[j] {
				far := nearest * scalar.Exp(span*(float64(i)+s.dice.Float64())/n)
				z[j][i], logP[i] = side*far, logNormalDensity(far)+scalar.Log(far*span/n)
			}
			s.scout(column, z, logP, 1)
		}
	})
}

// share returns the part of its column's mass that a group stands for.
func (s *rescue) share(g *group) float64 {
	return scalar.Exp(min(g.logMass-s.columns[g.column].logMass, 0))
}
