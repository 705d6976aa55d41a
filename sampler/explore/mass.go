package explore

import (
	"cmp"
	"math"
	"slices"

	"montecalc/builtins/simd"
	"montecalc/builtins/simd/scalar"
	"montecalc/builtins/special"
	"montecalc/lang/program"
)

// A Survey collects weighted points from where the mass of a model's outputs lies, for a proposal to be fitted to.
// It follows the same targets as an Exploration, but further and with more points. It serves one goroutine.
type Survey struct {
	*Model
	Random *Rand
	Budget *Budget
	// Batch computes every output.
	Batch *Batch
	// Centres holds each output's usual value, if that stands out from its spread, and otherwise 0.
	Centres []float64
	// Plain is a sample of the original law.
	Plain Points

	targets *importanceBuilder
}

// NewSurvey returns a survey of a program that has some inputs.
func NewSurvey(p *program.Program, r *Rand, budget *Budget) *Survey {
	const plainPoints, centrePoints = 2048, 255
	m := NewModel(p)
	s := &Survey{Model: m, Random: r, Budget: budget, Plain: r.Fill(NewPoints(len(m.Inputs), plainPoints)), targets: newImportanceBuilder(m)}
	s.Batch = m.Compile(p, budget).NewBatch(plainPoints, budget)
	values := NewPoints(len(p.Outputs), centrePoints)
	s.Batch.Run(s.Plain, values)
	for _, x := range values {
		slices.Sort(x)
		s.Centres = append(s.Centres, standingOut(x[len(x)/2], (x[len(x)*7/8]-x[len(x)/8])/2))
	}
	return s
}

// standingOut returns a centre if it is far from 0 beside the spread. Otherwise it
// returns 0, since the size of a value is easier to follow than its distance from a constant.
func standingOut(centre, spread float64) float64 {
	const leastRatio = 4
	if math.Abs(centre) > leastRatio*spread && scalar.Finite(centre) {
		return centre
	}
	return 0
}

// LogSizes returns the log of each output's distance from its centre at some points.
func (s *Survey) LogSizes(z Points) Points {
	sizes := NewPoints(len(s.Outputs), z.Len())
	s.Batch.Run(z, sizes)
	for i, x := range sizes {
		simd.Sub(x, x, constant(s.Centres[i]))
		simd.Abs(x, x)
		simd.Log(x, x)
	}
	return sizes
}

// A Sample is a set of points with weights that sum to 1, and their effective sample size.
type Sample struct {
	Z       Points
	Weights []float64
	ESS     float64
}

// Thinned returns n of the points, with equal weights.
func (s Sample) Thinned(n int, r *Rand) Sample {
	return Sample{s.Z.Pick(r.Resample(s.Weights, n)), slices.Repeat(constant(1/float64(n)), n), min(s.ESS, float64(n))}
}

// A Region is a sample of some part of an output's mass, which is its mean distance from its centre.
type Region struct {
	Sample
	LogMass float64
	// LogSizes are those of the output at the points.
	LogSizes []float64
	// Chosen is the number of coordinates that the search chose. The rest are plain draws.
	Chosen int
	Source Source
	// Late marks a region found when the work was running out, so that there may be more like it.
	Late bool
}

// A Source is how a region was found.
type Source int

const (
	FromScan  Source = iota // by looking where the mass might be
	FromRun                 // it is all that a splitting run found
	FromLevel               // it is one level of such a run
)

// A Mass is what a survey has found of one output.
type Mass struct {
	*Survey
	Output int
	// LogMass is that of the heaviest region: a rough figure for the whole.
	LogMass float64
	Regions []*Region
	// Main and Schedule come from the splitting run towards the whole output. Either may be nil.
	Main     *Region
	Schedule *Schedule

	whole *Function
}

const (
	// LogNegligible is the log of a share of the mass that no estimate could notice.
	LogNegligible = -16
	// With fewer points than this, a splitting run often loses a mode.
	fewestPoints = 256
)

// Search looks for an output's mass in several ways, since each can miss what another finds. If the output has one input,
// mesh gives the ascending scores that resolve it. The search may take this share of about a second's work.
func (s *Survey) Search(output int, mesh []float64, share float64) *Mass {
	const wholeWork, partsWork, scanWork = 700e6, 150e6, 150e6
	// A deep run must be affordable too: a few hundred levels, of five moves each.
	const deepMoves, mostPoints = 1200, 1024
	m := &Mass{Survey: s, Output: output, LogMass: -inf}
	m.sampleMesh(mesh)
	m.sampleWidely()
	whole, others := s.targets.targets(s.Outputs[output], s.Centres[output])
	m.whole = s.targets.compile(whole, s.Budget)
	m.splitWhole(min(int(share*wholeWork)/(deepMoves*m.whole.PointWork), mostPoints), int(share*wholeWork))

	if len(s.Inputs) > 1 {
		var inputs []int
		for _, r := range s.Upstream(s.Outputs[output]) {
			if in := s.Code[r].Input; in != nil {
				inputs = append(inputs, s.position[in])
			}
		}
		inputs, _ = inTurns(inputs, func(j int) *program.Source { return s.Inputs[j].Source })
		m.ration(int(share*scanWork), len(inputs), func(i int) { m.sampleTails(inputs[i]) })
	}
	terms := slices.DeleteFunc(slices.Clone(others), func(t target) bool { return t.kind != towardsTerm })
	features := slices.DeleteFunc(others, func(t target) bool { return t.kind != towardsFeature || mesh != nil })
	others = append(m.likeliestFirst(terms), s.targets.shortlist(features, fewestPoints, s.Random, s.Budget)...)
	m.ration(int(share*partsWork), len(others), func(i int) {
		m.split(s.targets.compile(others[i], s.Budget), fewestPoints, m.LogMass, int(share*partsWork/2))
	})
	m.Regions = slices.DeleteFunc(m.Regions, func(r *Region) bool { return r.LogMass < m.LogMass+LogNegligible })
	return m
}

// likeliestFirst orders the terms, since there may be no time for them all. Those that are met at some point of the main run come first.
func (m *Mass) likeliestFirst(terms []target) []target {
	if m.Main == nil || len(terms) < 2 {
		return terms
	}
	var met, others []target
	for i, ranks := range m.targets.ranksAt(terms, m.Main.Z, m.Budget) {
		if terms[i].gap != m.targets.zero && slices.ContainsFunc(ranks, func(rank float64) bool { return rank > gapClosed }) {
			met = append(met, terms[i])
		} else {
			others = append(others, terms[i])
		}
	}
	return append(met, m.targets.shortlist(others, fewestPoints, m.Random, m.Budget)...)
}

// ration tries n things in order while the work lasts. If it runs out, what the second half of it found is marked as late.
func (m *Mass) ration(work, n int, try func(int)) {
	halfway, over, early := m.Budget.Allow(work/2), m.Budget.Allow(work), len(m.Regions)
	for i := range n {
		if over() {
			for _, r := range m.Regions[early:] {
				r.Late = true
			}
			return
		}
		if !halfway() {
			early = len(m.Regions)
		}
		try(i)
	}
}

// SearchAgain makes a fresh run towards the whole output, with as many points as this work affords.
func (m *Mass) SearchAgain(work int) {
	const mostPoints = 8192
	if m.Schedule != nil {
		m.splitWhole(min(work/(m.Schedule.PointWork+1), mostPoints), 3*work)
	}
}

// splitWhole makes a run with about n points. That becomes the main one unless it does worse than an earlier.
func (m *Mass) splitWhole(n, work int) {
	schedule, region := m.split(m.whole, max(n/ReferencePoints*ReferencePoints, fewestPoints), -inf, work)
	if m.Main == nil || schedule.Finished {
		m.Schedule, m.Main = schedule, cmp.Or(region, m.Main)
	}
}

// split makes a splitting run with n points, and adds what it finds. It gives up on
// a target that could not add to a mass already known. A constant target gives nil.
func (m *Mass) split(f *Function, n int, logKnown float64, work int) (*Schedule, *Region) {
	if len(f.Coordinates) == 0 {
		return nil, nil
	}
	s := newSplitter(f, n, m.Random, m.Budget)
	var shells []*Region
	logMass, closed := -inf, false
	end := s.run(m.Budget.Allow(work), func(lowest, highest float64) bool {
		topSize := s.sizes()[slices.Index(s.ranks(), highest)]
		if closed = lowest > gapClosed && topSize > -inf; closed {
			return s.isEvent || s.logP+topSize < logMass+LogNegligible
		}
		const logMayGrow = 4 // the size may yet rise this much on the way to closing the gap
		return s.logP+max(topSize, 0)+logMayGrow < logKnown+LogNegligible
	}, func(sh shell) {
		points := slices.DeleteFunc(sh.points, func(i int) bool { return !(s.ranks()[i] > gapClosed) })
		r := &Region{Sample: Sample{Weights: gather(s.sizes(), points)}, Chosen: len(f.Coordinates), Source: FromLevel}
		r.LogMass, r.ESS = Normalise(r.Weights)
		if r.LogMass += sh.logP; r.LogMass > max(logMass+LogNegligible, logFloor) {
			r.Z, logMass = s.z.Pick(points), special.LogAdd(logMass, r.LogMass)
			shells = slices.DeleteFunc(append(shells, r), func(r *Region) bool { return r.LogMass < logMass+LogNegligible })
		}
	})
	schedule := &Schedule{f, s.levels, s.pointWork, end == sufficient || end == flat && closed}
	if len(shells) == 0 {
		return schedule, nil
	}

	all := &Region{Sample: Sample{Z: make(Points, len(m.Inputs))}, LogMass: logMass, Chosen: len(f.Coordinates), Source: FromRun}
	for _, r := range shells {
		for j, x := range r.Z {
			all.Z[j] = append(all.Z[j], x...)
		}
		for _, w := range r.Weights {
			all.Weights = append(all.Weights, w*scalar.Exp(r.LogMass-logMass))
		}
	}
	// This many of a run's points, being related, are worth one independent point.
	related := min(1+float64(len(f.Coordinates))/4, 3)
	_, squares := simd.Moments(all.Weights, 0, 1)
	all.ESS = 1 / squares / related
	all.Sample = all.Thinned(n, m.Random)
	if !m.add(all) {
		return schedule, nil
	}
	for _, r := range shells {
		if r.ESS /= related; len(shells) > 1 {
			r.Sample = r.Thinned(fewestPoints/2, m.Random)
			m.add(r)
		}
	}
	return schedule, all
}

// add completes a region's points with plain draws, and keeps it if it may matter.
func (m *Mass) add(r *Region) bool {
	if !(r.LogMass > m.LogMass+LogNegligible) {
		return false
	}
	for j, n := 0, len(r.Weights); j < len(r.Z); j++ {
		if r.Z[j] == nil && n <= m.Plain.Len() {
			r.Z[j] = m.Plain[j][:n] // regions share these, to save space
		} else if r.Z[j] == nil {
			r.Z[j] = m.Random.Fill(NewPoints(1, n))[0]
		}
	}
	if r.LogSizes == nil {
		r.LogSizes = m.LogSizes(r.Z)[m.Output]
	}
	// A target may be one term, which others cancel, so it counts only where the output is not at its centre.
	if !slices.ContainsFunc(r.LogSizes, func(size float64) bool { return size > -inf }) {
		return false
	}
	m.Regions, m.LogMass = append(m.Regions, r), max(m.LogMass, r.LogMass)
	return true
}

// addScan adds points that each stand for a region of the given log probability.
func (m *Mass) addScan(z Points, logP []float64, chosen int) {
	r := &Region{Sample: Sample{Z: z, Weights: logP}, LogSizes: m.LogSizes(z)[m.Output], Chosen: chosen}
	simd.Add(r.Weights, r.Weights, r.LogSizes)
	r.LogMass, r.ESS = Normalise(r.Weights)
	m.add(r)
}

func logNormalDensity(z float64) float64 { return -z*z/2 - math.Log(2*math.Pi)/2 }

// sampleMesh takes a stratified sample of each cell of the mesh along the output's only input.
func (m *Mass) sampleMesh(mesh []float64) {
	const perCell = 8
	var scores, logP []float64
	for i := 1; i < len(mesh); i++ {
		lo, hi := mesh[i-1], mesh[i]
		for step := range perCell {
			z := lo + (hi-lo)*(float64(step)+m.Random.Float64())/perCell
			scores, logP = append(scores, z), append(logP, logNormalDensity(z)+scalar.Log((hi-lo)/perCell))
		}
	}
	if scores != nil {
		m.addScan(slices.Repeat(Points{scores}, len(m.Inputs)), logP, 1)
	}
}

// sampleWidely draws from wider normal laws, which in a few dimensions find any large region, even with no slope leading to it.
func (m *Mass) sampleWidely() {
	const mostInputs = 12
	d, n := len(m.Inputs), m.Plain.Len()
	if d > mostInputs {
		return
	}
	for _, sd := range []float64{2, 4, 12} {
		z, logP := m.Random.Fill(NewPoints(d, n)), slices.Repeat(constant(float64(d)*scalar.Log(sd)-scalar.Log(float64(n))), n)
		for _, x := range z {
			for i, v := range x {
				x[i], logP[i] = sd*v, logP[i]+v*v*(1-sd*sd)/2
			}
		}
		m.addScan(z, logP, d)
	}
}

// sampleTails takes one input far out by itself. That is how a sum of heavy terms gets large, and splitting may not come to it.
func (m *Mass) sampleTails(j int) {
	const n, nearest = 256, 2.5
	span := scalar.Log(MaxScore / nearest)
	for _, side := range []float64{1, -1} {
		z, logP := m.Plain.Slice(0, n), make([]float64, n)
		z[j] = make([]float64, n)
		for i := range z[j] {
			far := nearest * scalar.Exp(span*(float64(i)+m.Random.Float64())/n)
			z[j][i], logP[i] = side*far, logNormalDensity(far)+scalar.Log(far*span/n)
		}
		m.addScan(z, logP, 1)
	}
}
