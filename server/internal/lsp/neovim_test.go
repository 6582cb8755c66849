package lsp_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// neovimSession waits for a buffer's first diagnostic, hovers over it, and
// applies its first fix, all through Neovim's own client.
const neovimSession = `
local function wait(what, done) assert(vim.wait(60000, done, 10), 'no ' .. what) end
wait('diagnostic', function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
print(found.code .. ' at ' .. vim.api.nvim_get_current_line():sub(found.col + 1, found.end_col))

vim.lsp.buf.hover()
wait('hover', function() return #vim.api.nvim_list_wins() > 1 end)
print(table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true), '\n'))

vim.ui.select = function(items, _, choose) choose(items[1]) end
vim.lsp.buf.code_action()
wait('fix', function() return vim.bo.modified end)
vim.cmd.write()
`

// TestNeovim runs the set-up that the manual gives, in the real editor.
func TestNeovim(t *testing.T) {
	_, err := exec.LookPath("nvim")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("nvim is not on PATH")
	}
	server, buildErr := binary()
	manual, err := os.ReadFile("../../../docs/protocol.md")
	err = errors.Join(buildErr, err)
	if err != nil {
		t.Fatal(err)
	}
	_, setup, _ := strings.Cut(string(manual), "```lua\n")
	setup, _, _ = strings.Cut(setup, "```")

	for name, tt := range map[string]struct{ text, finding, old, fixed string }{
		"a b.cu": {
			"int wait() { /* é😀 */ return " + removedName + "(); }\n", "removed-api at " + removedName, "Thread",
			"Device",
		},
		"run.log": {
			"$ nvprof ./app 8\n" + failedProfile, "unified-memory-profiling-failed at ", "$ nvprof",
			"$ nvprof --unified-memory-profiling off",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := &editor{client: &client{t: t}, root: t.TempDir()}
			e.save("init.lua", setup)
			e.save("session.lua", neovimSession)
			e.save(name, tt.text)
			err := os.Symlink(server, e.path("warplint"))
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 4*patience)
			defer cancel()
			nvim := exec.CommandContext(ctx, "nvim", "--headless", "-n", "-u", "init.lua", name, "-c",
				"luafile session.lua", "-c", "qall!")
			nvim.Dir, nvim.Env = e.root, []string{
				"HOME=" + e.root, "PATH=" + e.root + string(filepath.ListSeparator) + os.Getenv("PATH"),
			}
			said, err := nvim.CombinedOutput()
			saved, _ := os.ReadFile(e.path(name))
			if err != nil || !strings.Contains(string(said), tt.finding) ||
				!strings.Contains(string(said), "More: `warplint explain ") ||
				string(saved) != strings.Replace(tt.text, tt.old, tt.fixed, 1) {
				t.Errorf("%v; Neovim said:\n%s\nand saved:\n%s", err, said, saved)
			}
		})
	}
}
