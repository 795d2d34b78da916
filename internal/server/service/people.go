package service

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley.example/parley/client"
	"parley.example/parley/internal/store"
	"parley.example/parley/internal/text"
)

// People lists and changes the people. It needs only the store.
type People struct{ DB *store.DB }

// People returns those of this service's store.
func (s *Service) People() People { return People{s.db} }

// List returns everyone, with what they have spent.
func (p People) List(ctx context.Context, _ client.None) (*client.People, error) {
	roster := p.DB.Roster(ctx)
	rows, err := roster.People()
	if err != nil {
		return nil, err
	}
	tokens, err := activeTokens(roster)
	if err != nil {
		return nil, err
	}
	spent, err := p.recentSpending(ctx, "")
	out := &client.People{People: make([]client.Person, len(rows))}
	for i, row := range rows {
		out.People[i] = describePerson(row, tokens[row.ID], spent[row.ID])
		delete(spent, row.ID)
	}
	for _, other := range spent {
		out.Others = client.RecentSpending{Today: sum(out.Others.Today, other.Today), Month: sum(out.Others.Month, other.Month)}
	}
	return out, err
}

// Me describes the caller.
func (p People) Me(ctx context.Context, c Caller, _ client.None) (*client.Person, error) {
	if c.ID == LocalID || c.ID == AdminID {
		spent, err := p.recentSpending(ctx, c.ID)
		return &client.Person{ID: c.ID, Name: c.ID, Scope: c.Scope, Groups: []string{}, Status: "active", Spending: spent[c.ID]}, err
	}
	return p.one(ctx, c.ID)
}

func (p People) one(ctx context.Context, id string) (*client.Person, error) {
	roster := p.DB.Roster(ctx)
	row, err := roster.Person(id)
	if err != nil {
		return nil, explain(err, "person")
	}
	tokens, err := roster.TokensOf(id)
	if err != nil {
		return nil, err
	}
	spent, err := p.recentSpending(ctx, id)
	return new(describePerson(row, slices.DeleteFunc(tokens, isLapsed), spent[id])), err
}

// activeTokens returns them by person.
func activeTokens(roster store.Roster) (map[string][]store.Token, error) {
	tokens, err := roster.Tokens()
	byPerson := map[string][]store.Token{}
	for _, token := range slices.DeleteFunc(tokens, isLapsed) {
		byPerson[token.Person] = append(byPerson[token.Person], token)
	}
	return byPerson, err
}

func describePerson(p store.Person, active []store.Token, spent client.RecentSpending) client.Person {
	out := client.Person{
		ID: p.ID, Name: p.Name, Email: p.Email, Scope: p.Scope, Groups: p.Groups, Issuer: p.Issuer, Status: "active",
		Tokens: len(active), CreatedAt: stamp(p.Created), DailyBudgetUSD: p.Budget, Spending: spent,
	}
	switch {
	case isRemoved(p):
		out.Status = "removed"
	case barred(p) != nil, p.Issuer == "" && len(active) == 0:
		out.Status = "lapsed"
	}
	return out
}

// present is [FindPerson] for someone who has not been removed.
func present(roster store.Roster, who string) (store.Person, error) {
	person, err := FindPerson(roster, who)
	if isRemoved(person) {
		return person, conflict("%s has been removed; on the server, `parley people restore %[1]s` undoes that", person.ID)
	}
	return person, err
}

// change has do alter the person whom who names, and audits what it says that it did.
func (p People) change(ctx context.Context, c Caller, who string, do func(store.Roster, *store.Person) (Act, error)) (*client.Person, error) {
	var person store.Person
	err := changeAs(ctx, p.DB, c, func(roster store.Roster) (err error) {
		if person, err = present(roster, who); err != nil {
			return err
		}
		return keepingAnAdmin(roster, c, func() error {
			act, err := do(roster, &person)
			if err != nil || act.Name == "" {
				return err
			}
			act.Subject = person.ID
			return cmp.Or(roster.UpdatePerson(person), roster.Audit(actEntry(c, act)))
		})
	})
	if err != nil {
		return nil, err
	}
	return p.one(ctx, person.ID)
}

// Update changes a person's scope, groups or budget.
func (p People) Update(ctx context.Context, c Caller, in client.PersonUpdate) (*client.Person, error) {
	if err := checkUpdate(in); err != nil {
		return nil, err
	}
	return p.change(ctx, c, in.Person, func(roster store.Roster, person *store.Person) (Act, error) {
		before := *person
		person.Scope = cmp.Or(in.Scope, person.Scope)
		if in.Groups != nil {
			person.Groups = tidyGroups(in.Groups)
		}
		if in.DailyBudgetUSD != nil || in.NoBudget {
			person.Budget = in.DailyBudgetUSD
		}
		changes := personChanges(before, *person)
		if changes == "" {
			return Act{}, nil
		} else if person.Issuer != "" && !slices.Equal(before.Groups, person.Groups) {
			return Act{}, conflict("the groups of %s come from %s: change them there", person.Name, person.Issuer)
		}
		return Act{Name: "person.change", Detail: changes}, followScope(roster, before, *person)
	})
}

func checkUpdate(in client.PersonUpdate) error {
	if budget := in.DailyBudgetUSD; budget != nil && in.NoBudget {
		return BadRequest("give a budget or take it away, not both")
	} else if budget != nil && (*budget < 0 || math.IsNaN(*budget) || math.IsInf(*budget, 0)) {
		return BadRequest("a daily budget is an amount of US dollars, 0 or more")
	}
	for _, group := range tidyGroups(in.Groups) {
		if text.Line(group, 200) != group {
			return BadRequest("a group's name is one line of up to 200 characters")
		}
	}
	return checkScope(cmp.Or(in.Scope, ScopeChat))
}

func tidyGroups(given []string) []string {
	groups := []string{}
	for _, group := range given {
		if group = strings.TrimSpace(group); group != "" {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// followScope gives a person's new scope to the token that bears their name, so
// that a promotion takes effect. Their other tokens never gain by one.
func followScope(roster store.Roster, before, after store.Person) error {
	if before.Scope == after.Scope {
		return nil
	}
	tokens, err := roster.TokensOf(after.ID)
	for _, token := range tokens {
		if token.Name == after.ID || after.Scope == ScopeChat {
			token.Scope = after.Scope
			err = cmp.Or(err, roster.UpdateToken(token))
		}
	}
	return err
}

// Remove ends all that a person can do, and deletes their credentials. What else
// they own stays, out of everyone's reach, and their id is never given again.
func (p People) Remove(ctx context.Context, c Caller, in client.PersonRef) (*client.Person, error) {
	return p.change(ctx, c, in.Person, func(roster store.Roster, person *store.Person) (Act, error) {
		person.Removed = time.Now()
		return Act{Name: "person.remove"}, roster.Dismiss(person.ID, person.Removed)
	})
}

// Restore undoes the mark of a removal, for the operator. Tokens stay revoked.
func (p People) Restore(ctx context.Context, in client.PersonRef) (*client.Person, error) {
	var person store.Person
	err := p.DB.ChangeRoster(ctx, func(roster store.Roster) (err error) {
		if person, err = FindPerson(roster, in.Person); err != nil {
			return err
		} else if !isRemoved(person) {
			return conflict("%s has not been removed", person.ID)
		}
		person.Removed = time.Time{}
		return cmp.Or(roster.UpdatePerson(person), roster.Audit(actEntry(Operator, Act{Name: "person.restore", Subject: person.ID})))
	})
	if err != nil {
		return nil, err
	}
	return p.one(ctx, person.ID)
}

// keepingAnAdmin refuses a change that leaves no admin who can sign in, unless
// the caller can let one in again: the operator, or the holder of the server's own secret.
func keepingAnAdmin(roster store.Roster, by Caller, change func() error) error {
	if err := change(); err != nil || !by.Admin() || by.ID == LocalID || by.ID == AdminID {
		return err
	}
	admins, err := roster.PeopleWithScope(ScopeAdmin)
	if err != nil {
		return err
	}
	for _, person := range admins {
		tokens, err := roster.TokensOf(person.ID)
		if err != nil {
			return err
		}
		holdsAdminToken := slices.ContainsFunc(tokens, func(t store.Token) bool { return t.Scope == ScopeAdmin && !isLapsed(t) })
		if barred(person) == nil && (person.Issuer != "" || holdsAdminToken) {
			return nil
		}
	}
	return conflict("that would leave no admin who can sign in: make another first").WithCode("last_admin")
}

// personChanges says, for the audit log, how what a person may do has changed.
func personChanges(before, after store.Person) string {
	var changes []string
	if before.Scope != after.Scope {
		changes = append(changes, "scope "+after.Scope)
	}
	if !slices.Equal(before.Groups, after.Groups) {
		changes = append(changes, "groups "+cmp.Or(strings.Join(after.Groups, ", "), "none"))
	}
	if BudgetText(before.Budget) != BudgetText(after.Budget) {
		changes = append(changes, "daily budget "+BudgetText(after.Budget))
	}
	return strings.Join(changes, "; ")
}

// BudgetText words a daily budget.
func BudgetText(budget *float64) string {
	if budget == nil {
		return "none"
	}
	return "$" + strconv.FormatFloat(*budget, 'f', -1, 64)
}
