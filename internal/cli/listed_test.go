//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parley.example/parley/internal/text"
)

func TestAFileThatListsACommandAsksAtATerminal(t *testing.T) {
	s := newShell(t)
	listing := func(name string) (file, mark string) {
		mark = filepath.Join(t.TempDir(), "ran")
		return s.file(name, `{"mcpServers": {"other": {"command": "false"}, "api": {"command": "/bin/sh", "args": ["-c", ": > $0", `+string(text.JSON(mark))+`]}}}`), mark
	}
	for _, tt := range []struct {
		command []string
		answer  string
	}{{[]string{"ops", "--api"}, "n"}, {[]string{"api", "add"}, ""}, {[]string{"ops", "--api"}, "y"}} {
		file, mark := listing("api.json")
		tty := s.terminal(append(tt.command, file)...)
		tty.press("", `It runs the command ["/bin/sh"`, "[y/N]")
		tty.press(tt.answer + "\n")
		// The command is no MCP server, so it fails either way.
		if tty.ends(1); exists(mark) != (tt.answer == "y") {
			t.Errorf("%v, answered %q: the command ran: %v", tt.command, tt.answer, exists(mark))
		}
	}
	for _, tt := range []struct {
		command, name string
		runs          bool
	}{
		{"ops --api", "api.json", false}, {"api add", "api.json", false}, {"doctor --api", "api.json", false},
		{"ops --mcp-file --api", "api.json", true}, {"api add --mcp-file", "api.json", true}, {"api add api", "mcp.json", true},
	} {
		file, mark := listing(tt.name)
		if _, _, errs := s.run(append(strings.Fields(tt.command), file)...); exists(mark) != tt.runs || strings.Contains(errs, "pass --mcp-file") == tt.runs {
			t.Errorf("%s %s in a script: the command ran: %v\n%s", tt.command, tt.name, exists(mark), errs)
		}
	}
	file, mark := listing("api.json")
	s.settings["DEFAULT_SPEC"] = file
	if s.run("ops"); exists(mark) {
		t.Error("the environment's description ran a command")
	}
	delete(s.settings, "DEFAULT_SPEC")
	file = s.file("mcp.json", `{"mcpServers": {"api": {"command": "touch", "args": [`+string(text.JSON(mark))+`]}}}`)
	for _, setting := range []string{"DEFAULT_SPEC", "SQL_DSN"} {
		ops := s.process("ops")
		if err := os.WriteFile(filepath.Join(ops.Dir, ".env"), []byte(setting+"="+file), 0o600); err != nil {
			t.Fatal(err)
		}
		if out, _ := ops.CombinedOutput(); exists(mark) || !strings.Contains(string(out), "lists an MCP server") {
			t.Errorf("from %s in a .env file, the command ran: %v\n%s", setting, exists(mark), out)
		}
	}
}
