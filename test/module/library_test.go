package module

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"parley.example/parley/internal/testenv"
)

const program = `package main

import (
	"context"
	"fmt"
	"log"

	"parley.example/parley"
)

func main() {
	fmt.Println("main ran")
	ctx := context.Background()
	agent, err := parley.Open(ctx, parley.Options{Sources: []parley.Source{{Name: "demo", Location: "parley:demo"}}})
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close()
	fmt.Println(agent.Ask(ctx, "how many pending orders are there?").Answer)
	result := agent.Do(ctx, parley.Request{Program: "return {data: (await api.demo('GET /plants')).length + ' ' + typeof require}"})
	fmt.Println(result.Outcome, string(result.Data))
}
`

func TestAnotherModuleAsksTheDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("it links a program")
	}
	root, dir := testenv.Root(t), t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(env []string, name string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		return string(out)
	}
	// With Parley's own requirements it builds offline. A workspace would need modules that no package uses.
	offline, tool := append(os.Environ(), "GOPROXY=off"), testenv.Program(t, "go")
	run(offline, tool, "mod", "edit", "-module=example.test/app", "-require=parley.example/parley@v0.0.0", "-replace=parley.example/parley="+root)
	run(offline, tool, "build", "-ldflags=-w", "-o", "app.exe")
	got := run([]string{"PARLEY_HOME=" + t.TempDir()}, filepath.Join(dir, "app.exe"))
	if want := "main ran\nNumber of pending orders: 145 [1]\nanswered \"72 undefined\"\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
