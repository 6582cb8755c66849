// Mutate plants slips in real CUDA code, and says which of them warplint finds.
//
//	mutate plant [FLAGS] CHECKOUT...       ten kinds of slip, at random sites
//	mutate racecheck SRC > verdicts.tsv    each barrier of HeCBench, on a machine with a GPU
//	mutate score SRC verdicts.tsv          warplint's verdicts on those, beside racecheck's
//
// Plant writes no file. Not every slip is a bug, so read a sample of what it prints.
//
// SRC is the src folder of a clone of HeCBench. The file hecbench.tsv beside
// this one holds the verdicts that docs/figures.md rests on.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
)

func main() {
	err := errors.New("usage: mutate plant CHECKOUT... | mutate racecheck SRC | mutate score SRC VERDICTS")
	switch args := os.Args[1:]; {
	case len(args) > 1 && args[0] == "plant":
		err = plant(context.Background(), os.Stdout, args[1:])
	case len(args) == 2 && args[0] == "racecheck":
		err = racecheck(context.Background(), os.Stdout, os.Stderr, args[1])
	case len(args) == 3 && args[0] == "score":
		err = score(context.Background(), os.Stdout, args[1], args[2])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(2)
	}
}
