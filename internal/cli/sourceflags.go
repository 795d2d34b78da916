package cli

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/source"
)

// sourceFlags gathers sources from flags, in the order that they were given.
type sourceFlags struct {
	sources  []source.Config
	settings []setting
	// earlyName is the first flag that came before any --api.
	earlyName string
	// only names the kept sources to use.
	only []string
}

// A setting is a flag's change to the source at a position.
type setting struct {
	source int
	apply  func(*source.Config) error
}

// A setter is a flag that acts when it is parsed, so that order counts.
type setter struct {
	kind string
	set  func(string) error
}

func (s setter) Set(value string) error { return s.set(value) }
func (s setter) String() string         { return "" }
func (s setter) Type() string           { return s.kind }

var namedLocation = regexp.MustCompile(`^([A-Za-z_][\w-]*)=(.+)$`)

// withSources gives cmd the flags that name sources, and runs do with an agent on them.
func (a *App) withSources(cmd *cobra.Command, f *sourceFlags, do action) *cobra.Command {
	a.registerSources(cmd, f)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sources, err := a.givenSources(cmd.Context(), f)
		if err != nil {
			return err
		}
		return with(cmd.Context(), a.options(sources...), args, do)
	}
	return cmd
}

// registerSources adds --api and --source, and the flags that apply to the --api before them.
func (a *App) registerSources(cmd *cobra.Command, f *sourceFlags) {
	cmd.Flags().SortFlags = false
	cmd.Flags().Var(setter{"[NAME=]FILE|URL", func(value string) error {
		config := source.Config{Location: value}
		// A file may have "=" in its name, and a keyword DSN is made of pairs.
		if match := namedLocation.FindStringSubmatch(value); match != nil && !exists(value) && (exists(match[2]) || !keywordDSN(value)) {
			config = source.Config{Name: match[1], Location: match[2]}
		}
		if config.Location == "" {
			return errors.New("it is empty; is a variable unset?")
		}
		f.sources = append(f.sources, config)
		return nil
	}}, "api", "a description, or an API's address, to use in place of the kept sources; may repeat")
	cmd.Flags().StringArrayVar(&f.only, "source", nil, "use only the source of this `NAME`; may repeat")
	f.registerSettings(cmd.Flags())
	a.registerMCPFile(cmd)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func keywordDSN(value string) bool {
	key, rest, _ := strings.Cut(value, "=")
	return slices.Contains([]string{"host", "hostaddr", "port", "dbname", "user", "password", "sslmode", "service"}, key) && !strings.Contains(rest, "://")
}

// registerSettings adds the flags that describe one source.
func (f *sourceFlags) registerSettings(flags *pflag.FlagSet) {
	add := func(name, kind, usage string, set func(s *source.Config, value string) error) {
		flags.Var(setter{kind, func(value string) error {
			// The parser's own report of a bad value would quote it, and it may be a secret.
			apply := func(s *source.Config) error {
				if err := set(s, value); err != nil {
					return usagef("--%s: %v", name, err)
				}
				return nil
			}
			at := len(f.sources) - 1
			if at < 0 {
				f.earlyName = cmp.Or(f.earlyName, name)
			}
			f.settings = append(f.settings, setting{max(at, 0), apply})
			return nil
		}}, name, usage)
	}
	text := func(name, kind, usage string, field func(*source.Config) *string) {
		add(name, kind, usage, func(s *source.Config, value string) error {
			*field(s) = value
			return nil
		})
	}
	list := func(name, kind, usage string, field func(*source.Config) *[]string) {
		add(name, kind, usage+"; may repeat", func(s *source.Config, value string) error {
			*field(s) = append(*field(s), value)
			return nil
		})
	}
	oauth := func(s *source.Config) *guard.OAuth {
		if s.Credentials.OAuth == nil {
			s.Credentials.OAuth = new(guard.OAuth)
		}
		return s.Credentials.OAuth
	}

	text("server", "URL", "the base URL, in place of the description's", func(s *source.Config) *string { return &s.Server })
	add("header", "'Name: value'", "a header for every call; ${VAR} is read from the environment at call time; may repeat", func(s *source.Config, value string) error {
		if name, _, ok := strings.Cut(value, ":"); !ok || name == "" || strings.Contains(strings.TrimSpace(name), " ") {
			return errors.New("write it as 'Name: value'")
		}
		s.Credentials.Headers = append(s.Credentials.Headers, value)
		return nil
	})
	add("access", "read|ask|write", "what programs may do (default read)", func(s *source.Config, value string) error {
		s.Access = guard.Access(strings.ToLower(value))
		return s.Access.Check()
	})
	add("share", "needed|prose|nothing", "which of its values a model may see (default needed, or PARLEY_SHARE)", func(s *source.Config, value string) error {
		s.Share = source.Share(strings.ToLower(value))
		if value == "" {
			return errors.New("it is empty; is a variable unset?")
		}
		return s.Share.Check()
	})
	add("no-sample", "bool", "make no call that a program did not ask for", func(s *source.Config, value string) (err error) {
		s.NoSample, err = strconv.ParseBool(value)
		return err
	})
	flags.Lookup("no-sample").NoOptDefVal, flags.Lookup("no-sample").DefValue = "true", "false"
	text("token", "SECRET", "an API key or bearer token, placed where the description says; may be '${VAR}'", func(s *source.Config) *string { return &s.Credentials.Token })
	text("token-command", "COMMAND", "a shell command that prints the token; it is run again after a 401", func(s *source.Config) *string { return &s.Credentials.TokenCommand })
	add("user", "NAME:PASSWORD", "a name and password for Basic, Digest or --login, or an AWS access key's id and secret", func(s *source.Config, value string) error {
		s.Credentials.User, s.Credentials.Password, _ = strings.Cut(value, ":")
		return nil
	})
	text("login", "OP", "sign in by calling this operation with --user's name and password", func(s *source.Config) *string { return &s.Credentials.Login })
	add("secret", "SCHEME=SECRET", "the secret for one of the description's security schemes; may repeat", func(s *source.Config, value string) error {
		scheme, secret, ok := strings.Cut(value, "=")
		if !ok {
			return errors.New("write it as SCHEME=SECRET")
		}
		if s.Credentials.Schemes == nil {
			s.Credentials.Schemes = map[string]string{}
		}
		s.Credentials.Schemes[scheme] = secret
		return nil
	})
	text("client-id", "ID", "an OAuth 2 client", func(s *source.Config) *string { return &oauth(s).ClientID })
	text("client-secret", "SECRET", "the OAuth 2 client's secret", func(s *source.Config) *string { return &oauth(s).ClientSecret })
	text("refresh-token", "SECRET", "an OAuth 2 refresh token", func(s *source.Config) *string { return &oauth(s).RefreshToken })
	text("token-url", "URL", "the OAuth 2 token endpoint, in place of the description's", func(s *source.Config) *string { return &oauth(s).TokenURL })
	text("auth-url", "URL", "the OAuth 2 authorization endpoint, in place of the description's", func(s *source.Config) *string { return &oauth(s).AuthURL })
	text("redirect-url", "URL", "the loopback address that the OAuth 2 client is registered with", func(s *source.Config) *string { return &oauth(s).RedirectURL })
	list("scope", "SCOPE", "an OAuth 2 scope", func(s *source.Config) *[]string { return &oauth(s).Scopes })
	text("audience", "NAME", "the API that an OAuth 2 token is for, if the provider asks", func(s *source.Config) *string { return &oauth(s).Audience })
	text("ca", "FILE", "a private CA, in PEM", func(s *source.Config) *string { return &s.Network.CA })
	text("cert", "FILE", "a client certificate, in PEM", func(s *source.Config) *string { return &s.Network.Cert })
	text("key", "FILE", "the client certificate's key, in PEM", func(s *source.Config) *string { return &s.Network.Key })
	text("proxy", "URL", "a proxy, in place of HTTPS_PROXY and HTTP_PROXY", func(s *source.Config) *string { return &s.Network.Proxy })
	add("allow-private", "bool", "let a description from a public address reach private ones", func(s *source.Config, value string) (err error) {
		s.Network.AllowPrivate, err = strconv.ParseBool(value)
		return err
	})
	flags.Lookup("allow-private").NoOptDefVal, flags.Lookup("allow-private").DefValue = "true", "false"
	text("environment", "FILE", "a Postman, Bruno or .http environment", func(s *source.Config) *string { return &s.Environment })
	list("allow-folder", "FOLDER", "a folder, besides its own, whose files the description may include and a model may be sent", func(s *source.Config) *[]string { return &s.Folders })
	list("include", "PATTERN", "keep only the operations that match", func(s *source.Config) *[]string { return &s.Include })
	list("exclude", "PATTERN", "leave out the operations that match", func(s *source.Config) *[]string { return &s.Exclude })
	list("read", "PATTERN", "treat the operations that match as reads", func(s *source.Config) *[]string { return &s.Reads })
	list("paging", "'OP KEY=VALUE'", "how an operation pages, as in 'GET /events cursor=resume_from next=meta.resume'", func(s *source.Config) *[]string { return &s.Paging })
}

// result returns the sources. With a single --api, its flags may come in any order.
func (f *sourceFlags) result() ([]source.Config, error) {
	switch {
	case f.earlyName != "" && len(f.sources) == 0:
		return nil, usagef("--%s applies to an --api; to change a kept source, use `parley api set`", f.earlyName)
	case f.earlyName != "" && len(f.sources) > 1:
		return nil, usagef("with several --api, put --%s after the one that it applies to", f.earlyName)
	}
	for _, s := range f.settings {
		if err := s.apply(&f.sources[s.source]); err != nil {
			return nil, err
		}
	}
	return f.sources, nil
}
