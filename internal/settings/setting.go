package settings

import (
	"cmp"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"
)

// Setting is one parsed setting. A bad value is held in Err until something
// needs the setting, so that it stops only what depends on it.
type Setting[T any] struct {
	Name string
	// Value is the default if the setting is unset, empty or bad.
	Value T
	Err   error
	// Set reports that it is set, even to nothing, and Given that it is not empty.
	Set, Given bool
	// FromFile reports that only the .env file sets it. Anyone can leave such a
	// file in a folder, so it is trusted less than the environment.
	FromFile bool
}

// Text is a setting that takes any text, and so is never bad.
type Text = Setting[string]

// Get returns the value, or why it is bad.
func (s Setting[T]) Get() (T, error) { return s.Value, s.Err }

// LogFormat is how a server writes its log.
type LogFormat string

// The formats of a log.
const (
	LogText LogFormat = "text"
	LogJSON LogFormat = "json"
)

// Share is how much a model may see of a source's values.
type Share string

// load parses the setting that about describes from env.
func (s *Setting[T]) load(about Description, env Env) {
	written, set := env.Lookup(about.Name)
	written = strings.TrimSpace(written)
	*s = Setting[T]{Name: about.Name, Set: set, Given: written != "", FromFile: env.onlyInFile(about.Name)}
	if about.Default != "" && (!set || !about.emptiable) {
		s.Value, _, _ = parse[T](about.Default) // A test checks the defaults.
	}
	if !s.Given {
		return
	}
	switch value, want, ok := parse[T](written); {
	case !ok:
		s.Err = fmt.Errorf("the setting %s is %q; it must be %s", s.Name, written, want)
	case about.positive && any(value) == 0:
		s.Err = fmt.Errorf("the setting %s must be at least 1", s.Name)
	default:
		s.Value = value
	}
}

// parse reads a value of type T, and says in want how one is written.
func parse[T any](written string) (value T, want string, ok bool) {
	var err error
	switch into := any(&value).(type) {
	case *string:
		*into = written
		return value, "text", true
	case *bool:
		*into, ok = parseSwitch(written)
		return value, "1 or 0", ok
	case *int:
		*into, err = strconv.Atoi(written)
		return value, "a whole number, 0 or more", err == nil && *into >= 0
	case *int64:
		*into, err = strconv.ParseInt(written, 10, 64)
		return value, "a number of bytes, or -1", err == nil
	case *float64:
		*into, err = strconv.ParseFloat(strings.TrimPrefix(written, "$"), 64)
		return value, "an amount such as 2.50, 0 or more", err == nil && *into >= 0
	case *time.Duration:
		if _, err := strconv.ParseFloat(written, 64); err == nil {
			written += "s"
		}
		*into, err = time.ParseDuration(written)
		return value, `a number of seconds, or a time such as "500ms"`, err == nil && *into > 0
	case *time.Time:
		*into, err = time.Parse(time.DateOnly, written)
		return value, "a date such as 2026-12-31", err == nil
	case *slog.Level:
		err = into.UnmarshalText([]byte(strings.Replace(strings.ToUpper(written), "WARNING", "WARN", 1)))
		return value, "debug, info, warn or error", err == nil
	case *LogFormat:
		*into = LogFormat(strings.ToLower(written))
		return value, "text or json", *into == LogText || *into == LogJSON
	case *Share:
		*into = Share(strings.ToLower(written))
		return value, "needed, prose or nothing", *into == "needed" || *into == "prose" || *into == "nothing"
	default:
		panic(fmt.Sprintf("settings: no parser for %T", value))
	}
}

func parseSwitch(written string) (on, ok bool) {
	switch strings.ToLower(written) {
	case "1", "true", "yes", "on":
		return true, true
	case "0", "false", "no", "off":
		return false, true
	}
	return false, false
}

// Err returns the first limit that is bad, or nil.
func (l Limits) Err() error {
	return cmp.Or(l.Requests.Err, l.Allowed.Err, l.Rows.Err, l.MemoryMB.Err, l.Sandboxes.Err, l.Time.Err)
}
