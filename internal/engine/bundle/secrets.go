package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/text"
)

// This file swaps a config's secrets for references, and back. It walks the config's
// JSON form, so a field that is added there is carried, and hidden if its name is a secret's.

// A place is one text in a config.
type place struct {
	// variable names it, as in SHOP_TOKEN.
	variable string
	// key is the JSON key that holds it, within parent. Label is the name
	// that stands before it: a header's, a variable's or a flag's.
	parent, key, label string
	value              string
	// argument marks a word of a command that is neither its program nor a flag's name.
	argument bool
}

func (p place) reference() string { return "${secret:" + p.variable + "}" }

func isReference(value string) bool { return strings.HasPrefix(value, "${secret:") }

var (
	// labelled splits "Name: value", "NAME=value" and "--name=value".
	labelled = regexp.MustCompile(`(?s)^([\w.-]+)(:[ \t]*|=)(.*)$`)
	// onlyVariables matches what reads its secret from the environment when it is used.
	onlyVariables = regexp.MustCompile(`^(?:[A-Za-z-]{1,16} )?(?:\$\{(?:env:)?\w+\}:?)+$`)
	// hasPassword matches a URL or a DSN that holds one.
	hasPassword = regexp.MustCompile(`://[^/@:]*:(?:[^$@/]|\$[^{])[^/]*@|(?i:password\s*=\s*'?(?:[^$'\s]|\$[^{]))`)
	notInName   = regexp.MustCompile(`[^A-Z0-9]+`)
)

// isSecret reports whether p's name or form shows it to be a secret that is written out.
func (p place) isSecret() bool {
	switch {
	case p.value == "" || isReference(p.value) || onlyVariables.MatchString(p.value):
		return false
	case p.key == "environment_content" || p.parent == "schemes":
		return true
	case p.key == "content":
		return false
	case hasPassword.MatchString(p.value):
		return true
	case p.key == "headers" || p.key == "env":
		return guard.IsCredential(p.label, p.value)
	case p.key == "command":
		return guard.IsSecretName(p.label)
	}
	namesAnother := strings.HasSuffix(p.key, "_url") || strings.HasSuffix(p.key, "_command") || p.parent == "network"
	return guard.IsSecretName(p.key) && !namesAnother
}

// rewrite returns a copy of c in which each text is what change makes of it.
func rewrite(c source.Config, change func(place) string) source.Config {
	w := walker{source: c.Name, change: change, seen: map[string]int{}}
	content, environment, command := c.Content, c.EnvironmentContent, c.Command
	c.Content, c.EnvironmentContent, c.Command = nil, nil, nil
	var tree map[string]any
	var out source.Config
	// Both are the JSON of a config.
	_ = text.DecodeJSON(text.JSON(c), &tree)
	delete(tree, "name")
	_ = json.Unmarshal(text.JSON(w.walk(tree, "", "")), &out)
	out.Name, out.Command = c.Name, w.command(command)
	if content != nil {
		out.Content = []byte(w.visit(place{key: "content", value: string(content)}))
	}
	if environment != nil {
		out.EnvironmentContent = []byte(w.visit(place{key: "environment_content", value: string(environment)}))
	}
	return out
}

type walker struct {
	source string
	change func(place) string
	seen   map[string]int
}

func (w walker) walk(value any, parent, key string) any {
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			v[name] = w.walk(v[name], key, name)
		}
	case []any:
		for i, item := range v {
			word, isText := item.(string)
			parts := labelled.FindStringSubmatch(word)
			switch {
			case !isText:
				v[i] = w.walk(item, parent, key)
			case parts != nil && !strings.HasPrefix(parts[3], "//"):
				v[i] = parts[1] + parts[2] + w.visit(place{parent: parent, key: key, label: parts[1], value: parts[3]})
			default:
				v[i] = w.visit(place{parent: parent, key: key, value: word})
			}
		}
	case string:
		return w.visit(place{parent: parent, key: key, value: v})
	}
	return value
}

func (w walker) visit(p place) string {
	words := []string{w.source, p.parent, p.key}
	if p.label != "" {
		words = []string{w.source, p.label}
	} else if p.parent == "credentials" {
		words = []string{w.source, p.key}
	}
	p.variable = strings.Trim(notInName.ReplaceAllString(strings.ToUpper(strings.Join(words, "_")), "_"), "_")
	if w.seen[p.variable]++; w.seen[p.variable] > 1 {
		p.variable += fmt.Sprint("_", w.seen[p.variable])
	}
	return w.change(p)
}

// Hide returns c with a reference in place of each secret, and of each other text
// that holdsSecret finds one in. The tokens of a sign-in are left out, since they come and go.
func Hide(c source.Config, holdsSecret func(string) bool) source.Config {
	if client := c.Credentials.OAuth; client != nil {
		c.Credentials.OAuth = new(withoutSession(*client))
	}
	// Some APIs take their key as the user's name.
	keyAsUser := c.Credentials.Password == ""
	return rewrite(c, func(p place) string {
		// Nothing tells which words of a shell command are secret.
		suspect := p.key == "user" && keyAsUser || p.key == "token_command" || p.mayBeSecretArgument() || holdsSecret(p.value)
		if p.isSecret() || suspect && p.value != "" && !onlyVariables.MatchString(p.value) {
			return p.reference()
		}
		return p.value
	})
}

func withoutSession(client guard.OAuth) guard.OAuth {
	for _, token := range []*string{&client.AccessToken, &client.RefreshToken} {
		if !onlyVariables.MatchString(*token) {
			*token = ""
		}
	}
	client.Expiry = time.Time{}
	return client
}

func refuseSecrets(c source.Config) error {
	var errs []error
	rewrite(c, func(p place) string {
		if p.isSecret() && p.key != "environment_content" {
			errs = append(errs, fmt.Errorf("%s seems to hold a secret; write %s there, and give the value in the variable %s",
				strings.TrimSpace(p.key+" "+p.label), p.reference(), p.variable))
		}
		return p.value
	})
	return errors.Join(errs...)
}

// References names the secrets that c refers to.
func References(c source.Config) (variables []string) {
	rewrite(c, func(p place) string {
		if p.value == p.reference() {
			variables = append(variables, p.variable)
		}
		return p.value
	})
	return variables
}

// Secrets gives the values that references may stand for.
type Secrets struct {
	// Stored is the source as it is kept, if it is.
	Stored *source.Config
	// Variable reads the environment.
	Variable func(name string) string
}

// Fill returns c with each reference replaced: by what is stored in the same place, and else
// by the variable of its name. It also names the variables that it read. One with no value stays a reference.
func (s Secrets) Fill(c source.Config) (_ source.Config, read []string, _ error) {
	stored := map[string]string{}
	if s.Stored != nil {
		rewrite(*s.Stored, func(p place) string {
			stored[p.variable] = p.value
			return p.value
		})
	}
	var errs []error
	filled := rewrite(c, func(p place) string {
		switch {
		case p.value != p.reference():
			if p.key != "content" && strings.Contains(p.value, "${secret:") {
				errs = append(errs, fmt.Errorf("the reference in %s must be the whole value, and read %s", strings.TrimSpace(p.key+" "+p.label), p.reference()))
			}
			return p.value
		case stored[p.variable] != "":
			return stored[p.variable]
		case s.Variable(p.variable) == "":
			errs = append(errs, fmt.Errorf("give its secret in the variable %s", p.variable))
			return p.value
		}
		read = append(read, p.variable)
		return s.Variable(p.variable)
	})
	return filled, read, errors.Join(errs...)
}
