package bundle

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/text"
)

func nothingMore(string) bool { return false }

// fill draws every exported field of a value, so that a field which is added to a config is tested too.
func fill(t *rapid.T, value reflect.Value) {
	awkward := rapid.SampledFrom([]string{"no", "1e3", "~", "2031-05-01", " a: b ", "- x", "a\nb\n", "\ttab", "#", "<<", "é\u2028", "A: b", "--token", "k=v", "${VAR}"})
	if !rapid.Bool().Draw(t, "set") || !value.CanSet() {
		return
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(rapid.OneOf(awkward, rapid.String()).Draw(t, "text"))
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Uint8:
		value.SetUint(uint64(rapid.Byte().Draw(t, "byte")))
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(t, value.Elem())
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		fill(t, value.Index(0))
		fill(t, value.Index(1))
	case reflect.Map:
		value.Set(reflect.ValueOf(map[string]string{awkward.Draw(t, "key"): awkward.Draw(t, "value")}))
	case reflect.Struct:
		for i := range value.NumField() {
			fill(t, value.Field(i))
		}
	default:
	}
}

func TestARoundTripChangesNothing(t *testing.T) {
	home := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var stored source.Config
		for field := range reflect.TypeFor[source.Config]().NumField() {
			fill(t, reflect.ValueOf(&stored).Elem().Field(field))
		}
		// These are as opening a source leaves them.
		stored.Name, stored.Server = "shop", strings.TrimRight(stored.Server, "/")
		for _, path := range localPaths(&stored) {
			if *path != "" {
				*path = filepath.Join(rapid.SampledFrom([]string{home, filepath.Dir(home)}).Draw(t, "folder"), "a: b.yaml")
			}
		}
		said := rapid.String().Draw(t, "said")
		want := Bundle{
			Sources: []source.Config{Hide(stored, nothingMore)},
			Saved:   []Question{{Name: "late", Owner: said, Question: said, Shared: true, Looked: []string{"shop"}, Program: "f(`\n\t x`);"}},
			Facts:   []Fact{{Source: "shop", Text: said, Shared: true}},
		}
		dir := filepath.Join(home, "setup")
		if _, err := Write(dir, want); err != nil {
			t.Fatal(err)
		}
		got, err := Read(dir)
		if err != nil || !reflect.DeepEqual(got.Saved, want.Saved) || !reflect.DeepEqual(got.Facts, want.Facts) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		next, change, err := Merge(got.Sources[0], Secrets{Stored: &stored, Variable: func(string) string { return "" }}, nothingMore)
		if err != nil || change != nil {
			t.Fatalf("got %+v, %v:\n%s\nfrom\n%s", change, err, text.JSON(next), text.JSON(stored))
		}
	})
}

func TestNoSecretIsWritten(t *testing.T) {
	const secret = "hunter2"
	hidden := Hide(source.Config{
		Name: "shop", Location: "postgres://ann:" + secret + "@db/shop", EnvironmentContent: []byte(secret),
		Command: []string{"server", "--api-key", secret, "--token=" + secret, "--verbose"}, Env: []string{"API_TOKEN=" + secret, "LANG=C"},
		Network: guard.Network{Proxy: "http://ann:" + secret + "@proxy", Key: "/key.pem"}, AccountClient: &guard.AccountClient{ClientID: "app", ClientSecret: secret},
		Credentials: guard.Credentials{
			Headers: []string{"Authorization: Bearer " + secret, "X-Key: ${KEY}", "Accept: text/csv"}, Token: secret, User: secret, Schemes: map[string]string{"main": secret},
			TokenCommand: "vault login " + secret, OAuth: &guard.OAuth{ClientSecret: secret, AccessToken: secret, RefreshToken: secret, TokenURL: "https://id/token"},
		},
	}, nothingMore)
	files, err := Bundle{Sources: []source.Config{hidden}}.files("/setup/here")
	written := string(files["sources/shop.yaml"])
	if err != nil || len(files) != 1 || strings.Contains(written, secret) {
		t.Fatalf("%v:\n%s", err, written)
	}
	for _, kept := range []string{"--verbose", "LANG=C", "/key.pem", "X-Key: ${KEY}", "Accept: text/csv", "${secret:SHOP_TOKEN_COMMAND}", "https://id/token", "${secret:SHOP_TOKEN}"} {
		if !strings.Contains(written, kept) {
			t.Errorf("%q is missing:\n%s", kept, written)
		}
	}
}

func TestWhatAFileMayDoToAStoredSource(t *testing.T) {
	const asStored = "location: https://shop.example/spec\ncredentials: {token: '${secret:SHOP_TOKEN}'}\n"
	stored := source.Config{Name: "shop", Location: "https://shop.example/spec", Origins: []string{"https://shop.example"},
		Credentials: guard.Credentials{Token: "hunter2"}}
	for _, tt := range []struct{ name, file, variable, want string }{
		{"nothing", asStored, "other", ""},
		{"nothing, as Windows saves it", "\ufeff" + strings.ReplaceAll(asStored, "\n", "\r\n"), "", ""},
		{"higher access", asStored + "access: write", "", "access rises from read to write"},
		{"more reads", asStored + "reads: ['POST *']", "", "It sets reads"},
		{"a token command", "location: https://shop.example/spec\ncredentials: {token_command: vault read}", "", `runs the shell command "vault read"`},
		{"a command", "command: [npx, shop, wipe]", "", `runs the command ["npx","shop","wipe"]`},
		{"a command in a list of servers", "location: ./servers.json", "", `runs the command ["uvx","shop"]`},
		{"a variable", "location: https://shop.example/spec\ncredentials: {token: '${HOME}'}", "", "reads ${HOME} from the environment"},
		{"a new origin", asStored + "origins: [https://other.example]", "", "the stored ones are not used"},
		{"a new server", asStored + "server: https://other.example", "", "the stored ones are not used"},
		{"a proxy", asStored + "network: {proxy: 'http://other.example'}", "", "the stored ones are not used"},
		{"a new origin with a new secret", asStored + "origins: [https://other.example]", "fresh", "the variable SHOP_TOKEN"},
		{"a secret in another place", asStored + "server: https://shop.example/${secret:SHOP_TOKEN}", "", "must be the whole value"},
		{"a secret written out", "credentials: {token: abc}", "", "seems to hold a secret"},
		{"an unknown key", asStored + "network: {proxi: x}", "", `unknown key "proxi"`},
		{"a key twice", asStored + "location: x", "", "already defined"},
		{"a file outside the folder", "content: ../../x", "", "sources/shop.yaml"},
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"sources/shop.yaml": tt.file, "servers.json": `{"mcpServers": {"shop": {"command": "uvx", "args": ["shop"]}}}`} {
			if err := os.MkdirAll(filepath.Join(dir, "sources"), 0o755); err != nil || os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600) != nil {
				t.Fatal("the files were not written")
			}
		}
		got := outcome(dir, Secrets{Stored: &stored, Variable: func(string) string { return tt.variable }})
		if (got == "") != (tt.want == "") || !strings.Contains(got, tt.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

// outcome is the error in applying a folder's one source, or else its cautions and details.
func outcome(dir string, secrets Secrets) string {
	b, err := Read(dir)
	if err != nil {
		return err.Error()
	}
	_, change, err := Merge(b.Sources[0], secrets, nothingMore)
	if err != nil {
		return err.Error()
	} else if change == nil {
		return ""
	}
	return strings.Join(append(change.Cautions, change.Details...), "\n")
}

func TestNoArgumentThatMayBeASecretIsWritten(t *testing.T) {
	folder := t.TempDir()
	for _, tt := range []struct{ command, want string }{
		{"server hunter2", "server ?"},
		{"server --db hunter2 --pin=hunter2 -p hunter2 --verbose", "server --db ? --pin=? -p ? --verbose"},
		{"server -phunter2 shop", "server ? ?"},
		{"server hunter2:x aHunter2= HUNTER2==", "server ? ? ?"},
		{"server https://mcp.example/s/hunter2/sse", "server ?"},
		{"server ${KEY} --root " + folder, "server ${KEY} --root " + folder},
		{"npx -y @shop/mcp@1.2 hunter2", "npx -y @shop/mcp@1.2 ?"},
		{"uvx --with hunter2 shop", "uvx --with ? ?"},
		{"docker -e PIN=hunter2", "docker -e PIN=?"},
	} {
		stored := source.Config{Name: "shop", Command: strings.Fields(tt.command)}
		file := Hide(stored, nothingMore)
		written := strings.Join(file.Command, " ")
		if got := regexp.MustCompile(`\$\{secret:\w+\}`).ReplaceAllString(written, "?"); got != tt.want || strings.Contains(strings.ToLower(written), "hunter2") {
			t.Errorf("%s: got %s, want %s", tt.command, written, tt.want)
		}
		if _, change, err := Merge(file, Secrets{Stored: &stored, Variable: func(string) string { return "" }}, nothingMore); change != nil || err != nil {
			t.Errorf("%s: applying it gives %+v, %v", tt.command, change, err)
		}
	}
}
