// Package gateway serves Tyk API definitions as api-bridge-agnt does: it answers
// the questions that arrive under their listen paths, and proxies the rest.
package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/server/auth"
	"parley.example/parley/internal/server/service"
	"parley.example/parley/internal/settings"
	"parley.example/parley/internal/store"
)

// maxQuestion is the agent's own limit on a question, in bytes.
const maxQuestion = 32 << 10

// Config is the gateway's part of the server's config file.
type Config struct {
	// MCPCommands are the only commands that a definition may start.
	MCPCommands []Command `yaml:"mcpCommands"`
}

// Options are what a gateway is made of.
type Options struct {
	Config
	Engine  *engine.Engine
	Service *service.Service
	DB      *store.DB
	Guard   *auth.Guard
	Env     settings.Env
	Log     *slog.Logger
	// Reserved are the server's own paths, with no slash at their ends. No listen
	// path may lie above or below one.
	Reserved []string
	// MaxBody bounds a reply that is put into words, and MaxUpload a definition, in bytes.
	MaxBody, MaxUpload int64
	// MaxRuns bounds the questions in progress.
	MaxRuns int
}

// Gateway is the handler for every path that is not the server's own. Mount it
// behind [auth.Guard.Throttle]; it checks Host and Origin itself.
type Gateway struct {
	Options
	secret, pluginToken string
	maxQuestion         int64
	admin               http.Handler
	proxy               *httputil.ReverseProxy
	transport           *http.Transport
	engines             engines
	runs                atomic.Int64
	anonymousRate       auth.Rate

	live     atomic.Pointer[table]
	loading  sync.Mutex // guards revision and ballast
	revision int64
	// ballast is never touched, so it takes no memory itself. It spaces out the
	// collections that a proxy's small heap would otherwise need every few hundred requests.
	ballast []byte
	saving  sync.Mutex
	stop    func()
}

// New loads the stored definitions, and follows them until [Gateway.Close].
func New(ctx context.Context, options Options) (*Gateway, error) {
	set := options.Env.Values().Gateway
	g := &Gateway{Options: options, secret: set.Secret.Value, pluginToken: set.PluginToken.Value, maxQuestion: maxQuestion, revision: -1}
	limit, err := set.MaxQuestion.Get()
	if err := cmp.Or(err, set.AnonymousBudget.Err, set.AnonymousRate.Err); err != nil {
		return nil, err
	} else if limit > 0 {
		g.maxQuestion = min(limit, maxQuestion)
	}
	g.anonymousRate = auth.NewRate("model calls", set.AnonymousRate.Value, options.DB)
	g.engines.engine, g.admin = options.Engine, g.adminHandler()
	g.proxy, g.transport = g.newProxy()
	if err := g.start(ctx); err != nil {
		return nil, fmt.Errorf("load the gateway's definitions: %w", err)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var following sync.WaitGroup
	following.Go(func() { g.follow(ctx) })
	g.stop = func() {
		cancel()
		following.Wait()
	}
	return g, nil
}

// Close stops the MCP servers that definitions started, once their questions have ended.
func (g *Gateway) Close() error {
	g.stop()
	g.engines.retire(0)
	g.transport.CloseIdleConnections()
	return nil
}

// Routes names each kind of request that a gateway tells apart: its own paths, a
// hub's, and the modes of a listen path. It is the list that permissions are tested against.
func (g *Gateway) Routes() []string {
	routes := append(slices.Collect(maps.Keys(g.adminRoutes())), pluginPath)
	for _, route := range slices.AppendSeq(slices.Clone(hubQuestions), maps.Keys(hubRoutes)) {
		routes = append(routes, "hub: "+route)
	}
	for _, name := range modeNames {
		routes = append(routes, "listen path: "+name)
	}
	return routes
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.EscapedPath()
	switch {
	case under(path, adminPath) && g.secret != "":
		g.admin.ServeHTTP(w, r)
		return
	case path == pluginPath && g.pluginToken != "":
		g.servePlugin(w, r)
		return
	case under(path, adminPath) || under(path, pluginPath):
		auth.Fail(w, service.NotFound("path"))
		return
	}
	if err := g.Guard.CheckProxyHost(r); err != nil {
		auth.Fail(w, err)
		return
	}
	t, asked := g.live.Load(), modeOf(r)
	d := t.match(path)
	if d == nil || d.hub != "" || asked != proxied {
		// Another replica may just have reloaded. Plain traffic does not wait to find out.
		t = g.current(r.Context())
		d = t.match(path)
	}
	switch {
	case d == nil:
		auth.Fail(w, service.NotFound("path"))
	case climbs(path[len(d.listen):]):
		plain(w, http.StatusBadRequest, "The path climbs out of its API.")
	case d.hub == "" && (asked == proxied || !d.bridged):
		g.forward(w, r, d, nil)
	default:
		g.serveQuestion(w, r, t, d)
	}
}

func (g *Gateway) serveQuestion(w http.ResponseWriter, r *http.Request, t *table, d *definition) {
	// The upstream answers a browser's preflight, and must not thereby open the model's budget to other sites.
	if r.Header.Get("Origin") != "" {
		if err := g.Guard.CheckSite(r); err != nil {
			auth.Fail(w, err)
			return
		}
	}
	var caller service.Caller
	if g.Guard.Presents(r.Header) {
		var err error
		if caller, err = g.Guard.Identify(r); err != nil {
			auth.Fail(w, err)
			return
		}
	}
	q := &query{Gateway: g, w: w, r: r.WithContext(g.Service.Asking(r.Context(), caller)), table: t, api: d}
	if caller.ID != service.LocalID {
		q.caller, q.signedIn = caller.ID, caller
	}
	if d.hub == "" && modeOf(r) == retold {
		g.forward(w, r, d, q.retell)
		return
	}
	q.serve()
}

// climbs reports whether a server could take an escaped path to lead above its own start.
func climbs(escaped string) bool {
	if !strings.Contains(escaped, "..") && !strings.Contains(escaped, "%") {
		return false
	}
	path, _ := url.PathUnescape(escaped) // It came from EscapedPath.
	depth := 0
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		switch name, _, _ := strings.Cut(segment, ";"); name {
		case "", ".":
		case "..":
			if depth--; depth < 0 {
				return true
			}
		default:
			depth++
		}
	}
	return false
}

func sameSecret(got, want string) bool {
	a, b := sha256.Sum256([]byte(got)), sha256.Sum256([]byte(want))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
