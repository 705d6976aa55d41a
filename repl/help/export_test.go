package help

const Width, Overview = helpWidth, overview

// Elaborations calls visit for each name that help says more about.
func Elaborations(visit func(name, table, example string)) {
	for name, more := range elaborations {
		visit(name, more.table, more.example)
	}
}
