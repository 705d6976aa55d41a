module montecalc

go 1.26.8

require (
	github.com/chzyer/readline v1.5.1
	github.com/expr-lang/expr v1.18.1
	github.com/spf13/pflag v1.1.0
	golang.org/x/sys v0.50.0
	golang.org/x/term v0.48.0
	golang.org/x/text v0.44.0
	gonum.org/v1/gonum v0.17.0
)
