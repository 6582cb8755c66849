package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
)

// profiled runs a command. If WARPLINT_CPUPROFILE names a file, it writes Go's profile of the run there.
func profiled(run func() error) error {
	path := os.Getenv("WARPLINT_CPUPROFILE")
	if path == "" {
		return run()
	}
	file, err := os.Create(path)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		return fmt.Errorf("WARPLINT_CPUPROFILE: %w", err)
	}
	err = run()
	pprof.StopCPUProfile()
	return errors.Join(err, file.Close())
}
