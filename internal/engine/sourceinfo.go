package engine

import (
	"cmp"
	"context"
	"slices"

	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/settings"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/text"
)

// SourceInfo describes a source. It holds no secret.
type SourceInfo struct {
	Name     string `json:"name"`
	Location string `json:"location"`
	Title    string `json:"title,omitempty"`
	// FoundFrom is the address from which Location was found, if it was looked for.
	FoundFrom string `json:"found_from,omitempty"`
	// Unbound reports that Server is not among the origins to which the credentials go.
	Unbound bool `json:"unbound,omitempty"`
	// Slug and Description are those of an adhoc-api spec.
	Slug        string       `json:"slug,omitempty"`
	Description string       `json:"description,omitempty"`
	Kind        string       `json:"kind,omitempty"`
	Format      string       `json:"format,omitempty"`
	Server      string       `json:"server,omitempty"`
	Access      guard.Access `json:"access"`
	Operations  int          `json:"operations"`
	// Allow, if set, keeps the source to these people and groups, and to admins.
	Allow []guard.Permission `json:"allow,omitempty"`
	// Accounts says whose credential its calls go with, and CanConnect that a person can
	// connect their account. AccountClient is the client that was given for that, without its secret.
	Accounts      guard.Accounts       `json:"accounts,omitempty"`
	CanConnect    bool                 `json:"can_connect,omitempty"`
	AccountClient *guard.AccountClient `json:"account_client,omitempty"`
	// Share is what a model may see of its values, and NoSample reports that it is never sampled.
	Share    source.Share `json:"share"`
	NoSample bool         `json:"no_sample,omitempty"`
	// Unreviewed counts the operations found in prose that wait for approval.
	Unreviewed int      `json:"unreviewed,omitempty"`
	Links      []string `json:"links,omitempty"`
	// Reads are the patterns that mark operations as reads. LikelyReads are the
	// POSTs that look like reads, and count as writes until a person marks them.
	Reads       []string `json:"reads,omitempty"`
	LikelyReads []string `json:"likely_reads,omitempty"`
	// AllowPrivate reports that the source was allowed to reach private addresses.
	AllowPrivate bool `json:"allow_private,omitempty"`
	// SignIn lists the ways of signing in that the description offers.
	SignIn []SignIn `json:"sign_in,omitempty"`
	// HasCredentials reports that the source has credentials of its own.
	HasCredentials bool     `json:"has_credentials"`
	Warnings       []string `json:"warnings,omitempty"`
	// Loading reports that a server goes on without the source for now. Error is then set too.
	Loading bool `json:"-"`
	// Error says why the source could not be loaded.
	Error string `json:"error,omitempty"`
}

// SignIn is one way of signing in to a source.
type SignIn struct {
	Name string `json:"name"`
	// Type is "apikey", "basic", "bearer", "oauth2", "digest", "sigv4" or "unsupported".
	Type string `json:"type"`
	// In and Param place an API key.
	In          string `json:"in,omitempty"`
	Param       string `json:"param,omitempty"`
	Description string `json:"description,omitempty"`
}

func (s *opened) info(env settings.Env) SourceInfo {
	c := s.config
	info := SourceInfo{Name: c.Name, Location: source.Shown(c.Location), FoundFrom: c.FoundFrom, Access: cmp.Or(c.Access, guard.AccessRead), Links: c.Links, Reads: c.Reads,
		Share: cmp.Or(c.Share, source.DefaultShare(env)), NoSample: c.NoSample, Allow: c.Allow, Accounts: c.Accounts,
		HasCredentials: string(text.JSON(c.Credentials)) != "{}", AllowPrivate: c.Network.AllowPrivate}
	if len(c.Command) > 0 {
		info.Location = c.Command[0]
	}
	if c.AccountClient != nil {
		info.AccountClient = new(*c.AccountClient)
		info.AccountClient.ClientSecret = ""
	}
	if s.err != nil {
		info.Error, info.Loading = s.err.Error(), s.loaded != nil
		return info
	}
	cat := s.Catalog
	info.Title, info.Kind, info.Format, info.Server = cat.Title, string(cat.Kind), cat.Format, source.Shown(cat.Server)
	if cat.Docs != nil && cat.Docs.Slug != "" {
		info.Slug, info.Description = cat.Docs.Slug, cat.Description
	}
	info.CanConnect = s.Connector() != nil
	info.Unbound = cat.Server != "" && s.Moved()
	info.Operations, info.Warnings = len(cat.Ops), cat.Warnings
	info.LikelyReads = s.likelyReads()
	for _, op := range cat.Ops {
		if op.Finding != nil && !op.Finding.Approved {
			info.Unreviewed++
		}
	}
	for _, scheme := range cat.Schemes {
		info.SignIn = append(info.SignIn, SignIn{scheme.Name, string(scheme.Type), string(scheme.In), scheme.Param, scheme.Description})
	}
	return info
}

// likelyReads names the writes that look like reads. Finding them costs ten times what a search does, so it is done once.
func (s *opened) likelyReads() []string {
	s.readsOnce.Do(func() {
		for _, op := range s.Catalog.Ops {
			if op.LooksLikeRead() {
				s.reads = append(s.reads, op.Name)
			}
		}
	})
	return slices.Clone(s.reads)
}

// Sources describes the Engine's sources, those that would not load included.
func (e *Engine) Sources(ctx context.Context) ([]SourceInfo, error) {
	return withSnapshot(ctx, e, func(snap *snapshot) ([]SourceInfo, error) {
		infos := make([]SourceInfo, len(snap.sources))
		for i, s := range snap.sources {
			infos[i] = snap.infoOf(s, s.info(e.env))
		}
		return infos, nil
	})
}
