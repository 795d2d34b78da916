package catalog

import (
	"cmp"
	"slices"
	"strings"

	"parley.example/parley/internal/text/english"
)

// Nothing can be observed of a GET without making it, so its names are all there is to go by.
var (
	// commands are words that hardly ever name a thing.
	commands = strings.Fields(`logout logoff signout revoke reboot shutdown restart reload delete remove destroy erase purge
		flush kill terminate exec attach detach portforward cancel unsubscribe enable disable activate deactivate
		uninstall invalidate approve reject suspend`)
	// commandsOrThings may be either: a bus stop, a test run.
	commandsOrThings = strings.Fields(`start stop run execute trigger sync send reset clear create add update set toggle
		pause resume install deploy publish subscribe rotate`)
	// enquiries open the summary or the id of an operation that only reads.
	enquiries = strings.Fields(`get list read fetch retrieve return show view find search check query describe download
		preview count`)
)

// MayCommand reports whether a lower-case word may order a change, as "delete" does.
func MayCommand(word string) bool {
	return slices.Contains(commands, word) || slices.Contains(commandsOrThings, word)
}

// ReportsChange reports whether a lower-case word is the past form of such a verb, as "deleted" is.
func ReportsChange(word string) bool {
	isForm := func(verb string) bool { return english.Stem(verb) == english.Stem(word) }
	return (strings.HasSuffix(word, "ed") || word == "sent") && slices.ContainsFunc(slices.Concat(commands, commandsOrThings), isForm)
}

// MarkActions makes a write of each GET that is named as an action, such as
// GET /logout. It is for a source that nobody else holds yet.
func (s *Source) MarkActions() {
	if s.Kind != HTTP {
		return
	}
	written := map[string]bool{}
	for _, op := range s.Ops {
		written[op.Path] = written[op.Path] || op.Effect != Read
	}
	for _, op := range s.Ops {
		if op.Effect != Read || op.Method == "OPTIONS" || op.Method == "QUERY" {
			continue
		}
		// Beside a real write, a summary such as "Delete a user" was most likely copied from it.
		if op.pathCommands() || !written[op.Path] && op.titleCommands() {
			op.Effect = Write
		}
	}
}

// pathCommands reports whether the path ends in a command, and nothing says that it names a thing.
func (op *Op) pathCommands() bool {
	words, takesValue := lastName(op.Path)
	if len(words) == 0 {
		return false
	}
	verb, alone := words[0], len(words) == 1
	switch {
	case slices.Contains(commands, verb):
		return !op.describedAsRead() && (alone || !op.List)
	case !slices.Contains(commandsOrThings, verb) || op.List || op.describedAsRead():
		return false
	case alone && !takesValue:
		return true
	}
	return firstWord(cmp.Or(op.Summary, op.Description, op.ID)) == verb
}

// titleCommands reports whether the summary or the id is a command, whatever the path says.
func (op *Op) titleCommands() bool {
	if op.List || op.describedAsRead() {
		return false
	}
	return slices.Contains(commands, firstWord(op.Summary)) || slices.Contains(commands, firstWord(op.ID))
}

// describedAsRead reports whether the summary or the id says that the operation
// reads. One that only repeats the method and the path, as getLogout does, says nothing.
func (op *Op) describedAsRead() bool {
	path := wordsOf(op.Path)
	for _, title := range []string{cmp.Or(op.Summary, op.Description), op.ID} {
		if !slices.Contains(enquiries, firstWord(title)) {
			continue
		}
		if slices.ContainsFunc(wordsOf(title), func(word string) bool { return word != "get" && !slices.Contains(path, word) }) {
			return true
		}
	}
	return false
}

// lastName returns the words of a path's last fixed part, and whether a parameter
// follows it. That part may be a method, as in /jobs/{id}:cancel and /chat.delete.
func lastName(path string) (words []string, takesValue bool) {
	parts := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune("/:.", r) })
	for _, part := range slices.Backward(parts) {
		switch {
		case strings.Contains(part, "{"):
			takesValue = true
		case !slices.Contains(extensions, part):
			return wordsOf(part), takesValue
		}
	}
	return nil, false
}

var extensions = strings.Fields("json xml html php cgi asp aspx jsp do action")

// wordsOf splits a name into words in lower case. A command that is written as two, such as "sign out", is one.
func wordsOf(name string) []string {
	words := english.Split(name)
	if len(words) > 1 && slices.Contains(commands, words[0]+words[1]) {
		return append([]string{words[0] + words[1]}, words[2:]...)
	}
	return words
}

// firstWord returns the word that a title opens with, "delete" for "Deletes a user".
func firstWord(title string) string {
	const enough = 40
	words := wordsOf(title[:min(len(title), enough)])
	if len(words) == 0 {
		return ""
	}
	return english.Singular(words[0])
}
