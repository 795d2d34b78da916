package service

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"parley.example/parley/internal/settings"
	"parley.example/parley/internal/store"
	"parley.example/parley/internal/store/storetest"
)

// joiner is one person at a provider, who also holds a token once they have joined.
type joiner struct {
	SignIns
	*fixture
}

const joinersToken = TokenPrefix + "of-the-joiner"

func withJoiner(t *testing.T, test func(t *testing.T, j *joiner)) {
	storetest.Each(t, func(t *testing.T, env settings.Env) {
		db := must(store.Open(t.Context(), env))
		t.Cleanup(func() { db.Close() })
		test(t, &joiner{fixture: &fixture{T: t}, SignIns: SignIns{db, JoinRules{
			Issuer: "https://id.example.com", Domains: []string{"example.com"}, Groups: []string{"staff"}, AdminGroup: "it", Session: time.Hour, Recheck: 24 * time.Hour,
		}}})
	})
}

func member(groups ...string) Claims {
	return Claims{Subject: "1", Email: "ann@other.example", Verified: Verified, Groups: groups}
}

func (j *joiner) person() store.Person { return must(j.find(j.DB.Roster(j.Context()), "1")) }

// join signs in, issues the token, and returns the browser's secret.
func (j *joiner) join(groups ...string) string {
	secret := must(j.Begin(j.Context(), member(groups...)))
	token := store.Token{Name: "laptop", Person: j.person().ID, Fingerprint: fingerprint(joinersToken), Scope: ScopeAdmin, Created: time.Now()}
	j.same(j.DB.ChangeRoster(j.Context(), func(roster store.Roster) error { return roster.AddToken(token) }), nil)
	return secret
}

func (j *joiner) change(do func(*store.Person)) {
	p := j.person()
	do(&p)
	j.same(j.DB.ChangeRoster(j.Context(), func(roster store.Roster) error { return roster.UpdatePerson(p) }), nil)
}

// has checks the scope with which the person's browser, token and watches act, each empty if it may not.
func (j *joiner) has(secret, want string) {
	j.Helper()
	browser, _, _ := j.Holder(j.Context(), secret)
	token, _, _ := Tokens{DB: j.DB}.Holder(j.Context(), joinersToken)
	watches, _ := standingOf(j.DB.Roster(j.Context()), j.person().ID)
	if got := fmt.Sprintf("%s/%s/%s", browser.Scope, token.Scope, watches.Scope); got != want {
		j.Fatalf("the browser, the token and watches act as %q, want %q", got, want)
	}
}

func (j *joiner) refuses(_ any, err error) { j.Helper(); j.same(KindOf(err), KindForbidden) }

func TestEachSignInAppliesTheRulesAgain(t *testing.T) {
	withJoiner(t, func(t *testing.T, j *joiner) {
		first := j.join("it", "staff")
		j.has(first, "admin/admin/admin")
		must(j.Begin(t.Context(), member("staff")))
		j.has(first, "chat/chat/chat")
		j.refuses(j.Begin(t.Context(), member()))
		j.has(first, "//")

		again := must(j.Begin(t.Context(), member("staff")))
		j.has(again, "chat/chat/chat")
		j.has(first, "/chat/chat")

		j.change(func(p *store.Person) { p.Removed = time.Now() })
		_, err := j.Begin(t.Context(), member("it"))
		j.same(fmt.Sprint(err), "an admin has removed you from this server")
		j.refuses(j.AdmitAssistant(t.Context(), member("it")))
		j.has(again, "//")
		j.same(len(must(j.DB.Roster(t.Context()).People())), 1)
	})
}

func TestChangedRulesApplyToThoseWhoHaveJoined(t *testing.T) {
	withJoiner(t, func(t *testing.T, j *joiner) {
		secret, rules := j.join("it", "staff"), j.Rules
		for _, tt := range []struct {
			change func(*JoinRules)
			want   string
		}{
			{func(*JoinRules) {}, "admin/admin/admin"},
			{func(r *JoinRules) { r.AdminGroup = "ops" }, "chat/chat/chat"},
			{func(r *JoinRules) { r.AdminGroup, r.Groups = "ops", nil }, "//"},
			{func(*JoinRules) {}, "/admin/admin"},
			{func(r *JoinRules) { r.Recheck = 0 }, "//"},
		} {
			j.Rules = rules
			tt.change(&j.Rules)
			j.same(j.Review(t.Context()), nil)
			j.has(secret, tt.want)
		}
	})
}

func TestASignInAndItsStandingExpire(t *testing.T) {
	withJoiner(t, func(t *testing.T, j *joiner) {
		j.Rules.Session = 0
		secret := j.join("staff")
		j.has(secret, "/chat/chat")
		j.same(j.person().VouchedUntil.Sub(j.person().SignedIn), j.Rules.Recheck)
		j.change(func(p *store.Person) { p.VouchedUntil = time.Now().Add(-time.Second) })
		j.has(secret, "//")

		j.Rules.Session = time.Hour
		secret = must(j.Begin(t.Context(), member("staff")))
		j.has(secret, "chat/chat/chat")
		_, err := j.DB.Roster(t.Context()).SignIn(secret)
		j.same(errors.Is(err, store.ErrNotFound), true)

		revision := must(j.DB.Roster(t.Context()).Revision())
		j.same(j.End(t.Context(), "made up"), nil)
		j.same(must(j.DB.Roster(t.Context()).Revision()), revision)
	})
}

func TestWhatAnAccessTokenChanges(t *testing.T) {
	now := time.Now()
	newer, older := now.Truncate(time.Second).Add(-time.Minute), now.Add(-2*time.Hour)
	for _, tt := range []struct {
		name  string
		token Claims
		// acts is the token's scope and groups, or the kind of its refusal, and after is for [joiner.has].
		acts, after string
	}{
		{"a newer one takes a group away", Claims{Issued: newer, Groups: []string{"staff"}}, "chat [staff]", "chat/chat/chat"},
		{"an older one changes nothing", Claims{Issued: older, Groups: []string{"staff", "payroll"}}, "admin [it staff]", "admin/admin/admin"},
		{"one without groups acts with none, and takes none away", Claims{Issued: newer, Email: "ann@example.com", Verified: Verified}, "chat []", "admin/admin/admin"},
		{"one that says nothing is refused, and proves nothing", Claims{Issued: newer}, "forbidden", "admin/admin/admin"},
		{"one that fails every rule ends the standing", Claims{Issued: newer, Email: "ann@other.example", Verified: Verified, Groups: []string{}}, "forbidden", "//"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			withJoiner(t, func(t *testing.T, j *joiner) {
				secret := j.join("it", "staff")
				j.change(func(p *store.Person) { p.SignedIn = now.Add(-time.Hour) })
				tt.token.Subject = "1"
				caller, err := j.AdmitAssistant(t.Context(), tt.token)
				if err != nil {
					j.same(string(KindOf(err)), tt.acts)
				} else {
					j.same(fmt.Sprint(caller.Scope, " ", caller.Groups), tt.acts)
				}
				j.has(secret, tt.after)

				// Its next request writes nothing.
				roster := j.DB.Roster(t.Context())
				revision := must(roster.Revision())
				_, _ = j.AdmitAssistant(t.Context(), tt.token)
				j.same(must(roster.Revision()), revision)
			})
		})
	}
}

func TestAnOldAccessTokenDoesNotUndoARefusal(t *testing.T) {
	withJoiner(t, func(t *testing.T, j *joiner) {
		secret, old := j.join("staff"), member("staff")
		old.Issued = time.Now().Add(-time.Minute)
		j.refuses(j.Begin(t.Context(), member("guests")))
		_, err := j.AdmitAssistant(t.Context(), old)
		j.same(KindOf(err), KindUnauthorized)
		j.has(secret, "//")
	})
}

func TestAPersonIsCarriedOverToAnotherIssuer(t *testing.T) {
	withJoiner(t, func(t *testing.T, j *joiner) {
		people, ctx := People{j.DB}, t.Context()
		before := j.join("it")
		old := j.person()
		j.Rules.Issuer = "https://login.example.com"
		j.same(j.Review(ctx), nil)
		must(j.Begin(ctx, member("staff")))
		newcomer := j.person()

		refused := func(was, now, why string) {
			t.Helper()
			if _, err := people.CarryOver(ctx, was, now); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("carrying %s over to %s gave %v, want %q", was, now, err, why)
			}
		}
		refused(old.ID, old.ID, "both name")
		j.same(j.DB.ChangeSaved(ctx, newcomer.ID, "late", 1, func(*store.Saved) (store.Saved, error) { return store.Saved{Body: []byte("{}")}, nil }), nil)
		refused(old.ID, newcomer.ID, "would be lost")
		j.same(j.DB.DeleteSaved(ctx, newcomer.ID, "late"), nil)

		j.same(must(people.CarryOver(ctx, old.ID, newcomer.ID)).Status, "active")
		j.same(j.person().ID, old.ID)
		j.has(before, "/chat/chat")
		j.has(must(j.Begin(ctx, member("staff"))), "chat/chat/chat")
		j.same(must(FindPerson(j.DB.Roster(ctx), "ann@other.example")).ID, old.ID)
		j.same(isRemoved(must(j.DB.Roster(ctx).Person(newcomer.ID))), true)
		refused(old.ID, newcomer.ID, "does not sign in through a provider")
	})
}
