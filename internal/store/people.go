package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"parley.example/parley/internal/text"
)

// Person is someone who owns conversations, notes, recipes and credentials.
type Person struct {
	// ID never changes, and is never another's. Name is only for show.
	ID, Name, Email string
	Scope           string
	Groups          []string
	// Issuer and Subject are set for someone who signs in through a provider.
	Issuer, Subject string
	// Budget is in US dollars a day, or nil for no limit.
	Budget           *float64
	Created, Removed time.Time
	// SignedIn is the last sign-in at Issuer. VouchedUntil, if set, is when its word stops counting.
	SignedIn, VouchedUntil time.Time
}

const selectPeople = "SELECT id, name, email, scope, member_of, issuer, subject, budget, created, removed, signed_in, vouched_until FROM people "

func (p *Person) fields() []any {
	return []any{&p.ID, &p.Name, &p.Email, &p.Scope, names{&p.Groups}, &p.Issuer, &p.Subject, &p.Budget,
		instant{&p.Created}, instant{&p.Removed}, instant{&p.SignedIn}, instant{&p.VouchedUntil}}
}

// names scans a column that holds a JSON list.
type names struct{ list *[]string }

func (n names) Scan(value any) error { return json.Unmarshal(fmt.Appendf(nil, "%s", value), n.list) }

// Roster is the people and their tokens.
type Roster struct{ s session }

const rosterRevision = "roster"

// Roster returns the roster, to be read.
func (db *DB) Roster(ctx context.Context) Roster { return Roster{db.read(ctx)} }

// ChangeRoster runs do in a transaction, during which nobody else changes the roster.
func (db *DB) ChangeRoster(ctx context.Context, do func(Roster) error) error {
	return db.change(ctx, func(tx session) error {
		if err := tx.bump(rosterRevision); err != nil {
			return err
		}
		return do(Roster{tx})
	})
}

// Revision changes with every [DB.ChangeRoster].
func (r Roster) Revision() (int64, error) { return r.s.counter(rosterRevision) }

// Begun reports whether there has ever been a person.
func (r Roster) Begun() (bool, error) {
	return first(r.s, column[bool], "SELECT EXISTS (SELECT 1 FROM people)")
}

// People returns everyone, the removed too, oldest first.
func (r Roster) People() ([]Person, error) {
	return list(r.s, (*Person).fields, selectPeople+"ORDER BY created, id")
}

// PeopleWithScope returns those who have a scope, even if they were removed.
func (r Roster) PeopleWithScope(scope string) ([]Person, error) {
	return list(r.s, (*Person).fields, selectPeople+"WHERE scope = $1", scope)
}

// Person returns the person with an id, even if they were removed.
func (r Roster) Person(id string) (Person, error) {
	return first(r.s, (*Person).fields, selectPeople+"WHERE id = $1", id)
}

// PersonAt returns the person whom an issuer knows as subject.
func (r Roster) PersonAt(issuer, subject string) (Person, error) {
	return first(r.s, (*Person).fields, selectPeople+"WHERE issuer = $1 AND subject = $2 AND issuer <> ''", issuer, subject)
}

// PeopleCalled returns those whose id or e-mail address is who, in any letter case.
func (r Roster) PeopleCalled(who string) ([]Person, error) {
	return list(r.s, (*Person).fields, selectPeople+"WHERE lower(id) = lower($1) OR email <> '' AND lower(email) = lower($1) ORDER BY created, id", who)
}

// AddPerson keeps a new person. An id that was ever used, in any letter case, is [ErrExists].
func (r Roster) AddPerson(p Person) error {
	return r.s.do(`INSERT INTO people (id, name, email, scope, member_of, issuer, subject, created, signed_in, vouched_until)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		p.ID, p.Name, p.Email, p.Scope, groupsOf(p), p.Issuer, p.Subject, p.Created, p.SignedIn, p.VouchedUntil)
}

// UpdatePerson keeps all that may change of a person.
func (r Roster) UpdatePerson(p Person) error {
	return r.s.must(ErrNotFound, "UPDATE people SET name = $2, email = $3, scope = $4, member_of = $5, budget = $6, removed = $7, signed_in = $8, vouched_until = $9 WHERE id = $1",
		p.ID, p.Name, p.Email, p.Scope, groupsOf(p), p.Budget, p.Removed, p.SignedIn, p.VouchedUntil)
}

// MoveSignOn takes a person's issuer and subject from them, and gives them to the person with an id.
func (r Roster) MoveSignOn(from Person, to string) error {
	const set = "UPDATE people SET issuer = $2, subject = $3 WHERE id = $1"
	if err := r.s.must(ErrNotFound, set, from.ID, "", ""); err != nil {
		return err
	}
	return r.s.must(ErrNotFound, set, to, from.Issuer, from.Subject)
}

// Owns reports whether a person has a saved question, a watch or a credential.
func (r Roster) Owns(person string) (bool, error) {
	return first(r.s, column[bool], "SELECT EXISTS (SELECT 1 FROM saved WHERE owner = $1) OR EXISTS (SELECT 1 FROM watches WHERE owner = $1) "+
		"OR EXISTS (SELECT 1 FROM sealed WHERE owner = $1)", person)
}

func groupsOf(p Person) string { return string(text.JSON(append([]string{}, p.Groups...))) }

// Dismiss revokes a person's tokens, and deletes their sign-ins, their watches and
// every sealed value of theirs, whatever its kind.
func (r Roster) Dismiss(person string, at time.Time) error {
	if err := r.s.holdRevision(); err != nil {
		return err
	}
	if err := r.s.do("UPDATE tokens SET revoked = $2 WHERE person = $1 AND revoked = 0", person, at); err != nil {
		return err
	}
	for _, rows := range []string{"sign_ins WHERE person", "watches WHERE owner", "sealed WHERE owner"} {
		if err := r.s.do("DELETE FROM "+rows+" = $1", person); err != nil {
			return err
		}
	}
	return nil
}

// Audit logs an act together with the change that it made.
func (r Roster) Audit(e AuditEntry) error { return r.s.addAudit(e) }
