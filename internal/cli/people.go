package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"parley.example/parley/client"
	"parley.example/parley/internal/cli/term"
	"parley.example/parley/internal/server/service"
	"parley.example/parley/internal/store"
)

func (a *App) peopleCommand() *cobra.Command {
	return group("people", "Manage the people who use `parley serve`",
		a.storeCommand("list", "List the people, with what they have spent on models", cobra.NoArgs, a.listPeople),
		a.setPersonCommand(),
		a.spendingCommand(),
		a.storeCommand("remove PERSON", "Stop a person's runs, tokens, sign-ins and watches at once, and delete their credentials", cobra.ExactArgs(1),
			func(ctx context.Context, db *store.DB, args []string) error {
				return a.changePerson(ctx, db, func(people service.People) (*client.Person, error) {
					return people.Remove(ctx, service.Operator, client.PersonRef{Person: args[0]})
				})
			}),
		a.storeCommand("restore PERSON", "Let a removed person have a token, or sign in, again", cobra.ExactArgs(1),
			func(ctx context.Context, db *store.DB, args []string) error {
				return a.changePerson(ctx, db, func(people service.People) (*client.Person, error) {
					return people.Restore(ctx, client.PersonRef{Person: args[0]})
				})
			}),
		a.storeCommand("carry-over OLD NEW", "Make the sign-on of a new person lead to the person that they were, as after a change of provider", cobra.ExactArgs(2),
			func(ctx context.Context, db *store.DB, args []string) error {
				return a.changePerson(ctx, db, func(people service.People) (*client.Person, error) {
					return people.CarryOver(ctx, args[0], args[1])
				})
			}),
	)
}

func (a *App) listPeople(ctx context.Context, db *store.DB, _ []string) error {
	list, err := service.People{DB: db}.List(ctx, client.None{})
	if err != nil {
		return err
	}
	return a.printPeople(list.People)
}

func (a *App) printPeople(people []client.Person) error {
	header := []string{"ID", "NAME", "SCOPE", "STATUS", "GROUPS", "TOKENS", "DAILY BUDGET", "TODAY", "30 DAYS"}
	return printEach(a, people, header, func(p client.Person) []string {
		if p.Email != "" && p.Email != p.Name {
			p.Name += " <" + p.Email + ">"
		}
		return []string{p.ID, p.Name, p.Scope, p.Status, strings.Join(p.Groups, ", "), strconv.Itoa(p.Tokens),
			service.BudgetText(p.DailyBudgetUSD), costText(p.Spending.Today), costText(p.Spending.Month)}
	})
}

func costText(spent client.Spent) string {
	if spent.Unpriced > 0 {
		return fmt.Sprintf("$%.4f + %d unpriced", spent.CostUSD, spent.Unpriced)
	}
	return fmt.Sprintf("$%.4f", spent.CostUSD)
}

// changePerson shows the person that change returns, and warns if no admin is left.
func (a *App) changePerson(ctx context.Context, db *store.DB, change func(service.People) (*client.Person, error)) error {
	people := service.People{DB: db}
	person, err := change(people)
	if err != nil {
		return err
	}
	all, err := people.List(ctx, client.None{})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(all.People, func(p client.Person) bool { return p.Scope == service.ScopeAdmin && p.Status == "active" }) {
		a.stderr().Line(term.Plain, "No person can sign in as an admin. `parley token create NAME --scope admin` makes one who can.")
	}
	return a.printPeople([]client.Person{*person})
}

func (a *App) setPersonCommand() *cobra.Command {
	var update client.PersonUpdate
	var budget string
	cmd := a.storeCommand("set PERSON", "Change a person's scope, groups or daily budget", cobra.ExactArgs(1), func(ctx context.Context, db *store.DB, args []string) error {
		update.Person, update.NoBudget = args[0], strings.EqualFold(budget, "none")
		if budget == "" && update.Scope == "" && update.Groups == nil {
			return usagef("give --scope, --group or --budget")
		} else if budget != "" && !update.NoBudget {
			usd, err := strconv.ParseFloat(strings.TrimPrefix(budget, "$"), 64)
			if err != nil {
				return usagef("--budget takes US dollars, such as 2.50, or none, and not %q", budget)
			}
			update.DailyBudgetUSD = &usd
		}
		return a.changePerson(ctx, db, func(people service.People) (*client.Person, error) {
			return people.Update(ctx, service.Operator, update)
		})
	})
	cmd.Flags().StringVar(&update.Scope, "scope", "", "their `SCOPE`: chat or admin")
	cmd.Flags().StringArrayVar(&update.Groups, "group", nil, "a `GROUP` that they are in, in place of those before; may repeat; '' for none")
	cmd.Flags().StringVar(&budget, "budget", "", "the US `DOLLARS` that their model calls may cost in a day, or none")
	return cmd
}

func (a *App) spendingCommand() *cobra.Command {
	var query client.SpendingQuery
	cmd := a.storeCommand("spending [PERSON]", "List model spending by day and caller", cobra.MaximumNArgs(1), func(ctx context.Context, db *store.DB, args []string) error {
		query.Person = strings.Join(args, "")
		list, err := service.People{DB: db}.Spending(ctx, query)
		if err != nil {
			return err
		}
		return printEach(a, list.Days, []string{"DAY (UTC)", "CALLER", "CALLS", "TOKENS READ", "TOKENS WRITTEN", "COST"}, func(d client.DaySpent) []string {
			return []string{d.Day, d.Caller, strconv.Itoa(d.Calls), strconv.Itoa(d.InputTokens), strconv.Itoa(d.OutputTokens), costText(d.Spent)}
		})
	})
	cmd.Flags().IntVar(&query.Days, "days", 30, "list the last `N` days")
	return cmd
}
