package cmdline_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
)

func TestEchoedCommandIsQuotedAgain(t *testing.T) {
	for _, tt := range []struct {
		dialect    cmdline.Dialect
		echo, want string
	}{
		{cmdline.POSIX, `./heat -n 4`, `./heat -n 4`},
		{cmdline.POSIX, `./heat $(reboot) it's`, `./heat '$(reboot)' 'it'\''s'`},
		{cmdline.Cmd, `C:\bin\heat.exe in.txt out\a b`, `C:\bin\heat.exe in.txt out\a b`},
		{cmdline.Cmd, `C:\Program Files (x86)\A - B\heat map.exe 5`, `"C:\Program Files (x86)\A - B\heat map.exe" 5`},
		{cmdline.Cmd, `C:\My Work\heat 5 in.txt`, `"C:\My Work\heat" 5 in.txt`},
		{cmdline.Cmd, `heat.exe C:\in D:\My Out\ a&b`, `heat.exe C:\in "D:\My Out\\" "a&b"`},
	} {
		got := tt.dialect.Join(cmdline.SplitEcho(tt.echo)...)
		if got != tt.want {
			t.Errorf("%s\n got %s\nwant %s", tt.echo, got, tt.want)
		}
	}
}
