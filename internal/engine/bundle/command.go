package bundle

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// This file reads an MCP server's command. Nothing tells which of its arguments are
// secrets, so each is taken for one unless it is plainly something else.

var (
	// flagName leaves out a longer word after one hyphen, which may be a flag with its value, as in -pSECRET.
	flagName = regexp.MustCompile(`^(?:-[A-Za-z]|--|--[a-z][a-z0-9-]*)$`)
	// namedArgument splits "--name=value", "NAME=value" and "Name: value". A secret may itself hold a colon, or end in "=".
	namedArgument = regexp.MustCompile(`(?s)^(?:(--[a-z][a-z0-9-]*|[A-Z][A-Z0-9_]*)(=)|([A-Za-z][A-Za-z-]*)(: ))([^=].*)$`)
	packageName   = regexp.MustCompile(`^(?:@[\w.-]+/)?[\w.-]+(?:@[\w.^~-]+)?$`)
	// launchers fetch and run the package that their first argument names.
	launchers = []string{"npx", "bunx", "pnpx", "uvx"}
)

// command returns a command with each word as change makes it.
func (w walker) command(words []string) (changed []string) {
	launching := len(words) > 0 && slices.Contains(launchers, filepath.Base(words[0]))
	for i, word := range words {
		p, name := place{key: "command", value: word}, ""
		switch parts := namedArgument.FindStringSubmatch(word); {
		case i == 0 || flagName.MatchString(word):
		case parts != nil:
			p.label, p.value, p.argument = parts[1]+parts[3], parts[5], true
			name = p.label + parts[2] + parts[4]
		default:
			if flagName.MatchString(words[i-1]) {
				p.label = words[i-1]
			}
			p.argument = !launching || !packageName.MatchString(word)
		}
		// After any other flag, a word may be that flag's value.
		launching = launching && (i == 0 || word == "-y" || word == "--yes")
		changed = append(changed, name+w.visit(p))
	}
	return changed
}

// mayBeSecretArgument reports whether p is an argument of a command, other than a file or a folder that is there.
func (p place) mayBeSecretArgument() bool {
	if !p.argument {
		return false
	}
	_, err := os.Stat(p.value)
	return err != nil
}
