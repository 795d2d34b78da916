package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/text"
)

// Change is what applying a folder does to one thing.
type Change struct {
	// Kind is "source", "saved" or "fact", and Action "add" or "change".
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Action string `json:"action"`
	// Details are the keys that differ, with no secret in them.
	Details []string `json:"details,omitempty"`
	// Cautions are what a person must agree to first.
	Cautions []string `json:"cautions,omitempty"`
}

// Merge works out what a source's file makes of the stored source, if there is one.
// The Change is nil if that stays as it is. A stored secret never goes to a new place.
// If a secret is missing, the Change is given beside the error, to be shown.
func Merge(file source.Config, secrets Secrets, holdsSecret func(string) bool) (source.Config, *Change, error) {
	change := &Change{Kind: "source", Name: file.Name, Action: "add"}
	old := source.Config{Name: file.Name}
	if file.Server = strings.TrimRight(file.Server, "/"); secrets.Stored != nil {
		old, change.Action = *secrets.Stored, "change"
		inherit(&file, old)
	}
	next, read, err := secrets.Fill(file)
	moved := err == nil && secrets.Stored != nil && !sameJSON(destinations(old), destinations(next))
	if moved {
		secrets.Stored = nil
		if next, read, err = secrets.Fill(file); err != nil {
			err = fmt.Errorf("the file changes where its secrets go, so the stored ones are not used: %w", err)
		}
	}
	if !moved {
		keepSession(&next, old)
	}
	if next.Succeed(old); sameJSON(old, next) && change.Action == "change" {
		return next, nil, err
	}

	var values []string
	for _, variable := range read {
		values = append(values, secrets.Variable(variable))
		change.Cautions = append(change.Cautions, "It stores the value of the variable "+variable+" as a secret.")
	}
	hidden := func(value string) bool { return slices.Contains(values, value) || holdsSecret(value) }
	shown := Hide(next, hidden)
	keys := change.Compare(summary(Hide(old, hidden)), summary(shown))
	// Whoever must agree to a command sees all that the file spells out of it.
	shown.Command = file.Command
	change.Cautions = slices.Concat(commands(next, shown), widenings(old, next, keys), change.Cautions)
	return next, change, err
}

// inherit gives a file what Parley found out as it opened the source, where the file is silent.
func inherit(file *source.Config, old source.Config) {
	if file.FoundFrom == "" && (file.Location == old.FoundFrom || file.Location == old.Location) && old.FoundFrom != "" {
		file.Location, file.FoundFrom, file.Server = old.Location, old.FoundFrom, cmp.Or(file.Server, old.Server)
	}
	// A new server that is named outright is bound anew, as it is when a source is added.
	if file.Origins == nil && file.Server == old.Server {
		file.Origins = old.Origins
	}
	if file.SavedOrigins == nil {
		file.SavedOrigins = old.SavedOrigins
	}
	if was, now := old.Credentials.OAuth, file.Credentials.OAuth; was != nil && now != nil {
		client := *now
		client.AuthURL, client.TokenURL = cmp.Or(now.AuthURL, was.AuthURL), cmp.Or(now.TokenURL, was.TokenURL)
		file.Credentials.OAuth = &client
	}
	if was, now := old.AccountClient, file.AccountClient; was != nil && now != nil {
		client := *now
		client.AuthURL, client.TokenURL = cmp.Or(now.AuthURL, was.AuthURL), cmp.Or(now.TokenURL, was.TokenURL)
		file.AccountClient = &client
	}
	if slices.Equal(slices.Sorted(slices.Values(file.Links)), slices.Sorted(slices.Values(old.Links))) {
		file.Links = old.Links
	}
}

// keepSession leaves a source signed in, if its OAuth client is the same.
func keepSession(next *source.Config, old source.Config) {
	was, now := old.Credentials.OAuth, next.Credentials.OAuth
	if was != nil && now != nil && sameJSON(withoutSession(*was), *now) {
		next.Credentials.OAuth = was
	}
}

// destinations are all that decide who gets to see a source's secrets.
func destinations(c source.Config) []any {
	places := []any{c.Origins, c.SavedOrigins, c.Network.Proxy, c.Network.CA, c.Command, c.Env}
	if len(c.Origins) == 0 {
		places = append(places, c.Location, c.Server)
	}
	if client := c.Credentials.OAuth; client != nil {
		places = append(places, client.TokenURL)
	}
	if client := c.AccountClient; client != nil {
		places = append(places, client.TokenURL)
	}
	return places
}

// Starts says what opening a source would run on this machine, or call because its file lists it.
func Starts(c source.Config) []string { return commands(c, c) }

// commands says what a source runs on this machine.
func commands(c, shown source.Config) (cautions []string) {
	// A file that lists a server may name a command too, or send variables to a URL.
	listed, found := source.Listed(c)
	if found {
		shown = Hide(source.Config{Name: c.Name, Env: listed.Env, Credentials: guard.Credentials{Headers: listed.Headers}}, func(string) bool { return false })
		// No part of a command is hidden from whoever must agree to it.
		shown.Command = listed.Command
	}
	switch {
	case len(shown.Command) > 0 && len(shown.Env) > 0:
		cautions = append(cautions, fmt.Sprintf("It runs the command %s, with the variables %s.", text.JSON(shown.Command), text.JSON(shown.Env)))
	case len(shown.Command) > 0:
		cautions = append(cautions, fmt.Sprintf("It runs the command %s.", text.JSON(shown.Command)))
	case found:
		cautions = append(cautions, fmt.Sprintf("Its file has it call %s, with the headers %s.", text.JSON(source.Shown(listed.URL)), text.JSON(shown.Credentials.Headers)))
	}
	if command := c.Credentials.TokenCommand; command != "" {
		cautions = append(cautions, "It runs the shell command "+string(text.JSON(command))+" for its token.")
	}
	return cautions
}

var readsVariable = regexp.MustCompile(`\$\{(?:env:)?\w+\}`)

// widenings says how a change lets more be done or seen. A key that is not known to be harmless counts.
func widenings(old, next source.Config, keys []string) (cautions []string) {
	if guard.Lower(old.Access, next.Access) != next.Access && next.Access != guard.AccessRead && next.Access != "" {
		cautions = append(cautions, fmt.Sprintf("Its access rises from %s to %s.", cmp.Or(old.Access, guard.AccessRead), next.Access))
	}
	if len(old.Allow) > 0 && len(next.Allow) == 0 {
		cautions = append(cautions, "It was kept to some people, and becomes open to everyone.")
	}
	bare := next
	bare.Content, bare.EnvironmentContent = nil, nil
	if variables := readsVariable.FindAllString(string(text.JSON(bare)), -1); variables != nil {
		cautions = append(cautions, "It reads "+strings.Join(slices.Compact(slices.Sorted(slices.Values(variables))), ", ")+" from the environment, and may send that to its server.")
	}
	harmless := []string{"access", "no_sample", "found_from"}
	if old.Location == "" && old.Command == nil && old.Content == nil {
		harmless = append(harmless, "location", "server", "origins", "content", "share", "include", "exclude", "paging", "allow", "remote")
	}
	if keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(harmless, key) }); len(keys) > 0 {
		cautions = append(cautions, "It sets "+strings.Join(keys, ", ")+", which can change what is sent, where to, or who may see it.")
	}
	return cautions
}

// summary is c with a few words in place of each uploaded file.
func summary(c source.Config) sourceFile {
	describe := func(content []byte) string {
		if content == nil || isReference(string(content)) {
			return string(content)
		}
		return fmt.Sprintf("%d bytes, #%s", len(content), text.Digest(content)[:8])
	}
	return sourceFile{Config: c, Content: describe(c.Content), EnvironmentContent: describe(c.EnvironmentContent)}
}

// Compare adds to c's details the keys in which two values differ, and returns them.
func (c *Change) Compare(old, next any) (keys []string) {
	was, now := flatten("", text.JSON(old)), flatten("", text.JSON(next))
	either := maps.Clone(was)
	maps.Copy(either, now)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		switch was[key] {
		case now[key]:
			continue
		case "":
			c.Details = append(c.Details, key+": "+now[key])
		default:
			c.Details = append(c.Details, key+": "+was[key]+" becomes "+cmp.Or(now[key], "nothing"))
		}
		keys = append(keys, key)
	}
	return keys
}

func flatten(prefix string, value json.RawMessage) map[string]string {
	var members map[string]json.RawMessage
	if json.Unmarshal(value, &members) != nil {
		return map[string]string{strings.TrimSuffix(prefix, "."): string(value)}
	}
	flat := map[string]string{}
	for key, member := range members {
		maps.Copy(flat, flatten(prefix+key+".", member))
	}
	return flat
}

func sameJSON(a, b any) bool { return string(text.JSON(a)) == string(text.JSON(b)) }
