package calc_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"montecalc/repl/calc"
)

func Example() {
	s, err := calc.New(calc.Options{Seed: new(uint64(1))})
	if err != nil {
		log.Fatal(err)
	}
	results, err := s.Run(context.Background(), `
		X ~ Gamma(2, 3)
		E[X^4]
		sin(2*pi/x)/x with x ~ Uniform(0, 1)`)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		fmt.Printf("%.1f %s\n", r.Estimate.Value, r.Estimate.Verdict)
	}
	// Output:
	// 1.5 ok
	// NaN not-integrable
}

func ExampleSession_Run_loop() {
	s, _ := calc.New(calc.Options{})
	results, _ := s.Run(context.Background(), "for k in 2..4 { check sqrt(k) == 1.732 }")
	for _, r := range results {
		fmt.Println(r.Loop["k"], r.Check.Result)
	}
	// Output:
	// 2 fail
	// 3 pass
	// 4 fail
}

// A deadline cuts a long run short, and the estimate so far comes back with the error.
func ExampleSession_Run_deadline() {
	s, _ := calc.New(calc.Options{})
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	results, err := s.Run(ctx, "U ~ Uniform(0, 1); E[U] with n=1e15")
	fmt.Printf("%.1f, %s: %v\n", results[0].Estimate.Value, results[0].Estimate.Stopped, err)
	// Output: 0.5, interrupted: context deadline exceeded
}

func ExampleError() {
	s, _ := calc.New(calc.Options{})
	_, err := s.Run(context.Background(), "a = 1\nsave \"state.mc\"")
	if fault, ok := errors.AsType[*calc.Error](err); ok {
		fmt.Println(fault.Line, fault.Message)
	}
	// Output: 2 save is turned off here, since this session has no access to files
}
