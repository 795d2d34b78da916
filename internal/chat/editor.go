package chat

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	xterm "golang.org/x/term"

	"parley.example/parley/client"
	"parley.example/parley/internal/cli/term"
	"parley.example/parley/internal/text"
)

// errInterrupted comes with a line that Ctrl-C abandoned.
var errInterrupted = errors.New("interrupted")

const (
	// The editor tells its line and cursor only at a key that it has no use for. It is given
	// redrawKey whenever it has had all the others, and clearKey in place of Ctrl-L.
	redrawKey, clearKey = '\x00', '\x1f'
	clearScreen         = "\x1b[2J\x1b[H"
	usualWidth          = 80
)

// A prompt asks for one line.
type prompt struct {
	label string
	style term.Style
	// start is on the line already, to be edited.
	start   string
	history *history
	// hints are what Tab completes.
	hints []client.CommandHint
}

// readLine returns the line that the person enters. Its error is io.EOF for Ctrl-D and the end of ctx.
func (c *Console) readLine(ctx context.Context, p prompt) (string, error) {
	keys := &keyboard{ctx: ctx, console: c}
	if p.start != "" {
		// Pasted text has no bound on its length, as typed text does.
		keys.queued = pasteStart + text.Printable(p.start) + pasteEnd
	}
	editor := xterm.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, io.Discard}, "")
	editor.History = cmp.Or(p.history, &history{})
	label := c.Screen().Paint(cmp.Or(p.style, term.Bold), p.label)
	shown := &display{label: p.label}
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' && key != redrawKey && key != clearKey {
			return "", 0, false
		}
		shown.width = cmp.Or(c.Screen().Width, usualWidth)
		switch completed, rows := complete(line, p.hints); {
		case key == redrawKey:
			c.print(shown.show(line, at))
		case key == clearKey:
			c.print(shown.leave(line) + clearScreen + label)
		case at < len(line):
		case completed == line && len(rows) > 1:
			c.print(shown.leave(line))
			c.Screen().Table([]string{"Command", "What it does"}, rows)
			c.print(label)
		default:
			return completed, len(completed), true
		}
		return "", 0, false
	}
	c.print(label)
	line, err := editor.ReadLine()
	shown.width = cmp.Or(c.Screen().Width, usualWidth)
	c.print(shown.leave(line))
	switch {
	case keys.interrupted:
		return line, errInterrupted
	case errors.Is(err, xterm.ErrPasteIndicator):
		return line, nil
	}
	return line, err
}

// complete extends line as far as the commands that start with it agree, and lists them.
func complete(line string, hints []client.CommandHint) (completed string, rows [][]string) {
	for _, hint := range hints {
		if !strings.HasPrefix(hint.Name, strings.ToLower(line)) {
			continue
		}
		if rows = append(rows, []string{hint.Name, hint.Hint}); len(rows) == 1 {
			completed = text.Printable(hint.Name) + " "
		}
		for !strings.HasPrefix(hint.Name+" ", completed) {
			completed = completed[:len(completed)-1]
		}
	}
	return cmp.Or(completed, line), rows
}

// A keyboard gives the editor the keys of one line.
type keyboard struct {
	ctx         context.Context
	console     *Console
	queued      string
	interrupted bool
	// undrawn are the keys that the editor has had since the line was last drawn.
	undrawn string
}

func (k *keyboard) Read(p []byte) (_ int, err error) {
	if k.queued == "" && k.undrawn != "" && endsWhole(k.undrawn) {
		k.undrawn, p[0] = "", redrawKey
		return 1, nil
	}
	if k.queued == "" {
		if k.queued, err = k.console.next(k.ctx, len(p)); err != nil {
			return 0, err
		}
		k.queued = strings.ReplaceAll(k.queued, "\f", string(clearKey))
		// The editor takes Ctrl-C for the end of input, so it gets Enter instead.
		if before, ok := strings.CutSuffix(k.queued, ctrlC); ok {
			k.queued, k.interrupted = before+"\r", true
		}
	}
	n := copy(p, k.queued)
	k.queued, k.undrawn = k.queued[n:], k.undrawn+k.queued[:n]
	return n, nil
}

// endsWhole reports that keys do not stop within a paste, an escape sequence or a character, which another key would become part of.
func endsWhole(keys string) bool {
	pasting := strings.LastIndex(keys, pasteStart) > strings.LastIndex(keys, pasteEnd)
	escape := strings.LastIndexByte(keys, '\x1b')
	escaping := escape >= 0 && !strings.ContainsFunc(keys[escape:], func(r rune) bool { return r == '~' || r < utf8.RuneSelf && unicode.IsLetter(r) })
	last, size := utf8.DecodeLastRuneInString(keys)
	return !pasting && !escaping && (last != utf8.RuneError || size > 1)
}
