package cli

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressWaitsAndMakesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		p := &progress{terminal: &terminal}
		out := p.beside(&terminal)
		stop := p.track(func() string { return "1 of 2" })
		fmt.Fprintln(out, "early")
		time.Sleep(progressDelay + time.Millisecond)
		fmt.Fprint(out, "half")
		time.Sleep(progressInterval)
		fmt.Fprintln(out, " a line")
		time.Sleep(progressInterval)
		stop()
		const drawnAndCleared = "\r1 of 2\r\r      \r"
		got, want := terminal.String(), "early\n"+drawnAndCleared+"half a line\n"+drawnAndCleared
		if got != want {
			t.Errorf("the terminal got %q, want %q", got, want)
		}
	})
}
