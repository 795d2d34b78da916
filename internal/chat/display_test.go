package chat

import "testing"

func TestTheCursorFollowsTheWidthsOfCharacters(t *testing.T) {
	d := &display{label: "> ", width: 9}
	for _, step := range []struct{ name, before, after, want string }{
		{"typing", "日本", "", "日本"},
		{"a step back", "日", "本", "\x1b[5G"},
		{"an insertion", "日a", "本", "\x1b[Ja本\x1b[6G"},
		{"a row that is just full", "日a本語", "", "\x1b[8G語\n"},
		{"a wide character that wraps early", "日ab", "本語", "\x1b[1A\x1b[6G\x1b[Jb本語\x1b[1A\x1b[7G"},
		{"the end", "日ab本語", "", "\x1b[1B\x1b[3G"},
		{"a deletion", "e", "", "\x1b[1A\x1b[3G\x1b[Je"},
		{"an accent, which takes no room", "e\u0301", "x", "\x1b[3G\x1b[Je\u0301x\x1b[4G"},
	} {
		if got := d.show(step.before+step.after, len(step.before)); got != step.want {
			t.Errorf("%s: got %q, want %q", step.name, got, step.want)
		}
	}
}

func TestTheLineIsNotDrawnWithinAKey(t *testing.T) {
	for keys, want := range map[string]bool{
		"日本": true, "日本"[:4]: false, "a\x1b[D": true, "a\x1b[1;": false, "\x1b": false, pasteStart + "a": false, pasteStart + "a" + pasteEnd: true,
	} {
		if endsWhole(keys) != want {
			t.Errorf("%q ends whole: want %v", keys, want)
		}
	}
}
