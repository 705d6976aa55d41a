package lang

import (
	"slices"
	"strings"

	"montecalc/builtins"
	"montecalc/builtins/family"
	"montecalc/lang/internal/graph"
)

// An Entry describes something built in, for help and the manual.
type Entry struct {
	Name, Usage, Help string
	// Also lists other spellings, and for a family R's functions and other parameters.
	Also []string
	// Parts lists the other words and signs in Usage that help should find it by.
	Parts []string
}

// Queries lists the queries.
func Queries() []Entry { return entries(queryForms()) }

// VectorFunctions lists the functions of whole vectors.
func VectorFunctions() []Entry { return entries(vectorForms()) }

// Functions lists the functions that work element by element.
func Functions() []Entry {
	var list []Entry
	for _, op := range builtins.Functions {
		if !slices.ContainsFunc(vectorForms(), func(f form) bool { return f.name == op.Name }) {
			list = append(list, entry(op.Name, usage(op.Name, op.Params), op.Help))
		}
	}
	return slices.Concat(list, entries(derivedForms()), entries(choiceForms()), entries(lawForms()))
}

// Laws lists the families and the other ways to make a law.
func Laws() []Entry {
	var list []Entry
	for _, f := range family.All {
		var params, also []string
		for _, p := range f.Params {
			if params = append(params, p.Name); p.Default != "" {
				params[len(params)-1] += "=" + p.Default
			}
			if p.Instead != nil {
				also = append(also, p.Instead.Name+"=")
			}
		}
		also = append(also, f.Aliases...)
		if f.R != "" {
			also = append(also, "d"+f.R, "p"+f.R, "q"+f.R)
		}
		list = append(list, Entry{Name: f.Name, Usage: usage(f.Name, params), Help: f.Help, Also: also})
	}
	for _, k := range constructors() {
		list = append(list, entry(k.name, usage(k.name, k.params), k.help))
	}
	return list
}

// Describe returns the entry that has this name or spelling; its Name is empty if there is none.
func Describe(name string) Entry {
	for _, e := range slices.Concat(Queries(), VectorFunctions(), Functions(), Laws()) {
		if e.Name == name || slices.Contains(e.Also, name) {
			return e
		}
	}
	return Entry{}
}

// Constants lists the names that have a value from the start.
func Constants() []string { return graph.ConstantNames() }

// Names lists what is defined, in the order of the alphabet.
func (s *Scope) Names() (values, functions []string) { return s.names(false), s.names(true) }

// FunctionNames lists the usual names of the queries and functions.
func FunctionNames() []string {
	var names []string
	for _, e := range slices.Concat(Queries(), VectorFunctions(), Functions()) {
		names = append(names, e.Name)
	}
	for _, f := range family.All {
		if f.R != "" {
			names = append(names, "d"+f.R, "p"+f.R, "q"+f.R)
		}
	}
	return names
}

func entries(forms []form) []Entry {
	var list []Entry
	for _, f := range forms {
		list = append(list, entry(f.name, f.usage, f.help))
	}
	return list
}

func entry(name, usage, help string) Entry {
	e := Entry{Name: name, Usage: usage, Help: help}
	for other, usual := range synonyms {
		if usual == name {
			e.Also = append(e.Also, other)
		}
	}
	slices.Sort(e.Also)
	return e
}

func usage(name string, params []string) string { return name + "(" + strings.Join(params, ", ") + ")" }
