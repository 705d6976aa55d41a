package rare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"montecalc/builtins/family"
)

// doubtSearch says why there is no use in going on with a column, if there is a reason.
func (s *rescue) doubtSearch(column int) string {
	const logSmallest, logLargest = -690, 690
	switch c := &s.columns[column]; {
	case c.logMass == -inf:
		return "A search for the rare part did not reach it: it may be impossible, or less likely than 1e-300."
	case c.logMass < logSmallest || c.logMass > logLargest:
		return "Its mean is too small or too large for floating point."
	case c.main != nil && median(c.main.logSizes) == inf:
		return notFinite
	case c.ladder != nil && !c.ladder.finished && len(c.ladder.shells) > 0:
		return "A search for the rare part was still finding more when it had to stop."
	}
	return ""
}

const rounding = "Floating point has too few digits to compute it, which no choice of draws can cure."

// doubtDigits says so if rounding may move a hard column by more than its standard error.
func (s *rescue) doubtDigits(a Answer) string {
	for i, c := range s.columns {
		if c.hard && s.blurred(i, standardError(a.Means, i)) {
			return rounding
		}
	}
	return ""
}

// blurred takes the standard error in units of the column's mass.
func (s *rescue) blurred(column int, se float64) bool {
	c := &s.columns[column]
	if s.Reports[column].LogRounding() > c.logMass+math.Log(se) {
		return true
	}
	for _, g := range s.groups {
		if g.column != column || g.kind == fringe || s.share(g) < 0.05 || s.spent() > mostWork || s.ctx.Err() != nil {
			continue
		}
		const checks = 8
		z := s.thinned(*g, checks).z
		values := newCloud(len(s.columns), checks)
		s.evaluator.run(z, values)
		wrong := 0
		for i, v := range values[column] {
			s.work += 100 * len(s.Program.Code)
			if exact, ok := s.recompute(s.evaluator, column, z, i); !ok || math.Abs(v-exact) > se*math.Abs(exact-c.centre)+1e-13*math.Abs(exact) {
				wrong++
			}
		}
		if wrong > 1 || g.kind != scouted && s.grain(g)*s.share(g) > se/2 {
			return true
		}
	}
	return false
}

// mostWork ends the checks of groups, of which there may be thousands.
const mostWork = 3e9

// grain returns the share of a group that one float64 value of a continuous input stands for.
func (s *rescue) grain(g *group) (grain float64) {
	for j, t := range s.tables {
		if mean, sd := meanAndSD(g.z[j]); t != nil && sd > 0 && t.law.Support().Kind == family.Continuous {
			lo, hi := quantile(t.law, mean-sd), quantile(t.law, mean+sd)
			grain = max(grain, min(0x1p-53*max(math.Abs(lo), math.Abs(hi))/(hi-lo), 1))
		}
	}
	return grain
}

// describeProposal says where most of the draws were made, in the user's variables.
func (s *rescue) describeProposal() string {
	const mostNamed = 3
	fitted := s.proposal[1:]
	if len(fitted) == 0 {
		return "The search found no rare part that matters, so the draws were plain ones."
	}
	heaviest := slices.MaxFunc(fitted, func(a, b component) int { return cmp.Compare(a.share, b.share) })
	centre := newCloud(len(s.inputs), 1)
	heaviest.transform(centre, 0)
	draws := s.evaluator.draws(centre, 0)
	values := s.Program.Values(draws, nil)
	var named []string
	for _, t := range heaviest.terms {
		name, value := s.inputs[t.coordinate].Name, draws[t.coordinate]
		for _, v := range s.Program.Variables {
			if v.Name == name {
				value = values[v.Value]
			}
		}
		if part := fmt.Sprintf("%s = %.4g", name, value); name != "" && !slices.Contains(named, part) {
			named = append(named, part)
		}
	}
	if len(named) > mostNamed {
		named = append(named[:mostNamed], "...")
	}
	place := "where the mass lies"
	if len(named) > 0 {
		near := ", such as near "
		if heaviest.share > (1-s.proposal[0].share)/1.5 {
			near = ", near "
		}
		place += near + strings.Join(named, ", ")
	}
	return fmt.Sprintf("Importance sampling made %.0f%% of the draws %s, and weighted each to make up for that.", 100*(1-s.proposal[0].share), place)
}
