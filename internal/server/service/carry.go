package service

import (
	"cmp"
	"context"
	"time"

	"parley.example/parley/client"
	"parley.example/parley/internal/store"
)

// CarryOver makes a person's new sign-on lead to the person that they were, with all that
// they owned. The person that it made is removed. It opens someone's data, so it is for the operator alone.
func (p People) CarryOver(ctx context.Context, was, now string) (*client.Person, error) {
	return p.change(ctx, Operator, was, func(roster store.Roster, person *store.Person) (Act, error) {
		newcomer, err := FindPerson(roster, now)
		if err != nil {
			return Act{}, err
		}
		if err := mayGiveWay(roster, newcomer, *person); err != nil {
			return Act{}, err
		}
		// The new provider's word decides what they may do.
		before := *person
		person.Name, person.Email, person.Scope, person.Groups = newcomer.Name, newcomer.Email, newcomer.Scope, newcomer.Groups
		person.SignedIn, person.VouchedUntil = newcomer.SignedIn, newcomer.VouchedUntil
		act := Act{Name: "person.carry", Detail: "signs in at " + newcomer.Issuer + ", in place of " + newcomer.ID}
		if changes := personChanges(before, *person); changes != "" {
			act.Detail += "; " + changes
		}
		newcomer.Email, newcomer.Removed = "", time.Now()
		return act, cmp.Or(roster.Dismiss(newcomer.ID, newcomer.Removed), roster.UpdatePerson(newcomer),
			roster.EndSignIns(person.ID), roster.MoveSignOn(newcomer, person.ID), followScope(roster, before, *person))
	})
}

// mayGiveWay returns why a newcomer's sign-on cannot become a person's, or nil.
func mayGiveWay(roster store.Roster, newcomer, person store.Person) error {
	switch {
	case newcomer.ID == person.ID:
		return conflict("both name %s: give the id that they had before, and the one that their new sign-on made", person.ID)
	case newcomer.Issuer == "":
		return conflict("%s does not sign in through a provider: name second the person that the new sign-on made", newcomer.ID)
	case newcomer.Created.Before(person.Created):
		return conflict("%s joined before %s: name the older first", newcomer.ID, person.ID)
	case isRemoved(newcomer):
		return nil
	}
	owns, err := roster.Owns(newcomer.ID)
	if owns {
		return conflict("%s has saved questions, watches or credentials of their own, which would be lost; if they may be, first run `parley people remove %[1]s`", newcomer.ID)
	}
	return err
}
