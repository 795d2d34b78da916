package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/store"
	"parley.example/parley/internal/text"
)

// This file puts changes to the sources and the model settings in the audit log,
// whichever way they came in.

// record logs acts that have been carried out, in the name of whoever is asking.
func (e *Engine) record(ctx context.Context, db *store.DB, acts ...store.Act) {
	asker, _ := guard.AskerOf(ctx)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), countPatience)
	defer cancel()
	for _, act := range acts {
		if err := db.AddAudit(ctx, act.Entry(cmp.Or(asker.ID, operatorID))); err != nil {
			e.warn("%s %s was not audited: %v", act.Name, act.Subject, err)
		}
	}
}

// sourceActs says how the sources differ from those that were stored before.
func sourceActs(before []store.Source, after keptConfigs) (acts []store.Act) {
	former, _ := decodeKept(before) // The change was made from them.
	for _, config := range after {
		act := store.Act{Name: "source.change", Subject: config.Name}
		was, err := former.find(config.Name)
		if err != nil {
			act.Name, was = "source.add", &source.Config{Name: config.Name}
		}
		if err == nil && reflect.DeepEqual(*was, config) {
			continue
		}
		if act.Detail = changedFields(*was, config); act.Detail != "" {
			acts = append(acts, act)
		}
		if !sameJSON(was.Allow, config.Allow) || was.Accounts != config.Accounts {
			acts = append(acts, store.Act{Name: "source.allow", Subject: config.Name,
				Detail: "allowed: " + guard.Allowed(config.Allow) + "; accounts: " + string(cmp.Or(config.Accounts, guard.AccountsEither))})
		}
	}
	for _, config := range former {
		if _, err := after.find(config.Name); err != nil {
			acts = append(acts, store.Act{Name: "source.remove", Subject: config.Name})
		}
	}
	return acts
}

// changedFields names the fields that differ, apart from the permissions. Most may
// hold a secret, so only a few are given with their values.
func changedFields(before, after source.Config) string {
	fields := func(c source.Config) (byName map[string]json.RawMessage) {
		c.Allow, c.Accounts = nil, ""
		_ = json.Unmarshal(text.JSON(c), &byName) // It is an object.
		return byName
	}
	was, is := fields(before), fields(after)
	shown := map[string]string{
		"access": string(after.Access), "share": string(after.Share), "links": strings.Join(after.Links, ", "), "origins": strings.Join(after.Origins, ", "),
	}
	all := maps.Clone(was)
	maps.Copy(all, is)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch {
		case is[name] == nil:
			changes = append(changes, name+" removed")
		case !bytes.Equal(was[name], is[name]):
			changes = append(changes, name+" "+cmp.Or(shown[name], "set"))
		}
	}
	return strings.Join(changes, "; ")
}

// settingsActs names the settings that changes alter, without their values.
func settingsActs(kept, changes map[string]string) []store.Act {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(changes)), func(name string) bool { return kept[name] == changes[name] })
	if len(names) == 0 {
		return nil
	}
	return []store.Act{{Name: "settings.change", Subject: "model", Detail: strings.Join(names, ", ")}}
}
