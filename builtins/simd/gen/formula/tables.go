package formula

// Tables returns the kernels that read a law's functions out of tables.
func Tables() []*kernel {
	return []*kernel{
		listed(), steps(), piecewise(), smallerTails(), nearness(),
		tailsFromLogs("TailsFromLogs", "", func(l, other value) value {
			p := exp(l)
			return choose(other, one.Sub(p), p)
		}),
		tailsFromLogs("LogTailsFromLogs", "the log of ", func(l, other value) value { return choose(other, log1p(zero.Sub(exp(l))), l) }),
		undefined(),
		binary("UndefinedAtWhole", "x, or NaN where y is whole", func(x, y value) value { return poison(y.Floor().Equal(y), x) }),
		unary("Probabilities", "x where it is from 0 to 1, and NaN elsewhere", func(x value) value {
			return poison(x.Less(zero).Either(x.Greater(one)), x)
		}),
	}
}

func listed() *kernel {
	k := &kernel{Name: "Listed", Broadcast: true, Doc: "sets dst to the first number in row x-first, or to NaN if there is no such row up to last."}
	x, first, last := k.Input("x"), k.Number("first"), k.Number("last")
	held := first.AtLeast(x.Floor()).AtMost(last)
	y, _ := k.Table("rows").Lookup(held.Sub(first).Add(shifter))
	k.Output("dst", poison(held.NotEqual(x), y))
	return k
}

func steps() *kernel {
	k := &kernel{Name: "Steps", Doc: `evaluates a step function of u from 0 to 1. With i = floor(u*bins), row 2i
of the table holds its values below and above a threshold, and row 2i+1 starts
with that threshold. It gives NaN within margin of it.`}
	u, bins, margin := k.Input("u"), k.Number("bins"), k.Number("margin")
	table := k.Table("table")
	row := zero.AtLeast(u.Mul(bins).Floor()).AtMost(bins).Add(shifter).ShiftLeft(1)
	below, above := table.Lookup(row)
	threshold, _ := table.LookupAfter(row, 1)
	k.Output("dst", poison(margin.NotLess(u.Sub(threshold).Abs()), choose(u.Less(threshold), below, above)))
	return k
}

// These are simd.GuideBits and simd.PieceRows.
const (
	guideBits = 5
	pieceRows = 5
)

func piecewise() *kernel {
	k := &kernel{Name: "Piecewise", Doc: `evaluates polynomial pieces at v, from -1/2 to 1/2. The depth of v is the
bits of 1/2 less those of max(|v|, least): a count of octaves, and then a fraction.
The octaves and the first GuideBits of the fraction, and then the sign bit, number
a row of the guide. That gives the first of PieceRows rows of coefficients, as
a word, and where their piece starts, as 1 plus a fraction.`}
	v, least := k.Input("v"), k.Number("least")
	guide, powers := k.Table("guide"), k.Table("powers")
	depth := half.SubWord(least.AtLeast(v.Abs()).AtMost(half))
	row, start := guide.Lookup(depth.ShiftRight(52 - guideBits).ShiftLeft(1).Or(v.ShiftRight(63)))
	d := depth.And(word(1<<52 - 1)).Or(one).Sub(start)
	square := d.Square()
	var sum value
	for i := pieceRows - 1; i >= 0; i-- {
		even, odd := powers.LookupAfter(row, uint64(i))
		if pair := odd.MulAdd(d, even); sum == nil {
			sum = pair
		} else {
			sum = sum.MulAdd(square, pair)
		}
	}
	k.Output("dst", sum)
	return k
}

func smallerTails() *kernel {
	k := &kernel{Name: "SmallerTails", Doc: "sets dst to sign*p where p is at most 1/2, and elsewhere to -sign*(1-p)."}
	p, sign := k.Input("p"), k.Number("sign")
	k.Output("dst", choose(p.Greater(half), one.Sub(p).Neg(), p.Abs()).Mul(sign))
	return k
}

func nearness() *kernel {
	k := &kernel{Name: "Nearness", Doc: `sets dst to a number that falls from 1/2 at the centre to 0 at lo, and
rises from -1/2 just past the centre to 0 at hi. Near the centre it halves over
a distance of about the spread on that side.`}
	x, centre := k.Input("x"), k.Number("centre")
	lo, hi, loSpread, hiSpread := k.Number("lo"), k.Number("hi"), k.Number("loSpread"), k.Number("hiSpread")
	upper := x.Greater(centre)
	end := choose(upper, hi, lo)
	reach := x.Sub(end).Div(centre.Sub(end)).AtLeast(zero).Mul(choose(upper, hiSpread, loSpread))
	k.Output("dst", reach.Div(reach.Add(x.Sub(centre).Abs())).Mul(choose(upper, num(-0.5), half)))
	return k
}

func tailsFromLogs(name, form string, write func(logTail, other value) value) *kernel {
	k := &kernel{Name: name, Doc: "sets dst to " + form + "exp(logTail) where side has this sign, and elsewhere to " + form + "1 less that."}
	logTail, side, sign := k.Input("logTail"), k.Input("side"), k.Number("sign")
	k.Output("dst", write(logTail, side.Mul(sign).Less(zero)))
	return k
}

func undefined() *kernel {
	k := &kernel{Name: "Undefined", Doc: "flags the slots where x is NaN."}
	k.Flag = k.Input("x").IsNaN()
	return k
}
