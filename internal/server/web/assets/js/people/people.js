// The admin's list of people, with their spending and budgets.
import {get, post} from "../core/api.js";
import {app, link, start} from "../core/app.js";
import {useLive, useLoad} from "../core/state.js";
import {html, useState} from "../core/view.js";
import {count, plural} from "../core/words.js";
import {Card, Empty, Fold, Notice, Waiting} from "../ui/basics.js";
import {Prompt} from "../ui/dialog.js";
import {Field, valueTo} from "../ui/forms.js";
import {useFirst} from "../ui/long.js";
import {Page} from "../ui/shell.js";
import {cost, isOverBudget, scopes, spentText} from "./parts.js";

const step = 50;

export function People() {
  const {value, error, reload} = useLive(() => get("people"), []);
  const [search, setSearch] = useState("");
  /** @param {Person} person */
  const matches = ({id, name, email, groups}) => [id, name, email, ...groups].join("\n").toLowerCase().includes(search.trim().toLowerCase());
  /** @param {Person} person */
  const rank = person => Number(person.status === "removed");
  const found = value?.people.filter(matches).sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name)) ?? [];
  const [shown, more] = useFirst(found, "people", {step});
  return html`
    <${Page} title="People" about="Each has conversations, notes, recipes and credentials of their own, which no admin can read. Days are in UTC.">
      ${!value ? html`<${Waiting} error=${error} />` : html`
        ${value.people.length === 0 ? html`
          <${Empty} icon="users" title="Nobody has joined yet">Someone joins when you <a href=${link("tokens")}>issue a token</a> in their name, or through single sign-on.<//>` : html`
          <${Field} label="Find by name, address or group" type="search" onInput=${valueTo(setSearch)} />
          ${found.length === 0 ? html`<p class="muted">Nobody matches.</p>` : html`
            <ul class="list operations top">${shown.map(person => html`<${PersonItem} key=${person.id} person=${person} reload=${reload} />`)}</ul>`}
          ${more}`}
        ${value.others.month.calls > 0 && html`<${Card} title="Built-in callers and the gateway" about=${spentText(value.others)} />`}`}
    <//>`;
}

/** @param {{person: Person, reload: () => Promise<void>}} props */
function PersonItem({person, reload}) {
  const {id, name, email, scope, groups, issuer, status, tokens, dailyBudgetUsd, spending} = person, isMe = app.value.me.id === id;
  const facts = [email !== name && email, scope, issuer && "single sign-on", plural(tokens, "token"), groups.length > 0 && `in ${groups.join(", ")}`];

  /** @param {import("../ui/forms.js").Values} values */
  async function save({scope: chosen, groups: typed, budget}) {
    // What was left as it stood is not sent, so that it cannot undo another admin's change.
    const change = {
      scope: chosen === scope ? undefined : chosen,
      groups: typed === undefined || typed === groups.join("\n") ? undefined : typed.split("\n"),
      ...(budget === String(dailyBudgetUsd ?? "") ? {} : budget === "" ? {noBudget: true} : {dailyBudgetUsd: Number(budget)}),
    };
    await post("people/update", {person: id, ...change});
    await (isMe && change.scope ? start() : reload());
  }

  return html`
    <li>
      <div>
        <strong>${name}</strong>
        <small>${facts.filter(Boolean).join(" · ")}</small>
        <small>${spentText(spending, dailyBudgetUsd)}</small>
        ${spending.month.calls > 0 && html`<${Fold} summary="By day"><${Days} id=${id} /><//>`}
      </div>
      ${status !== "removed" && isOverBudget(person) && html`<span class="tag warn">budget spent</span>`}
      ${status !== "active" && html`<span class="tag">${status === "removed" ? "removed" : issuer ? "must sign in again" : "no active token"}</span>`}
      ${status !== "removed" && html`
        <${Prompt} button=${{kind: "small", children: "Change", label: `Change ${name}`}} title=${name} submit="Save" onSubmit=${save}>
          <${Field} label="Scope" name="scope" options=${scopes} initial=${scope} hint=${issuer && "If sign-on names a group for admins, that decides at their next sign-in."} />
          ${!issuer && html`<${Field} label="Groups" name="groups" rows=${3} initial=${groups.join("\n")} hint="One on each line." />`}
          <${Field} label="Daily budget in US dollars" name="budget" type="number" min="0" step="any" initial=${String(dailyBudgetUsd ?? "")}
            hint="Empty for no limit. With a budget, they can use only models whose price is known." />
        <//>
        <${Prompt} button=${{kind: "small", children: "Remove", label: `Remove ${name}`}} title="Remove ${name}?" submit="Remove" kind="danger"
          onSubmit=${() => post("people/remove", {person: id}).then(reload)}>
          <p>Their runs, tokens and sign-ins stop at once, and their watches and credentials are deleted. Questions that they shared stay.
            Only the server's operator can let them back in.</p>
          ${isMe && html`<${Notice} tone="warn" title="This is you">You will be signed out for good.<//>`}
        <//>`}
    </li>`;
}

/** @param {{id: string}} props */
function Days({id}) {
  const {value, error} = useLoad(() => get("spending", {person: id}), [id]);
  if (!value) return html`<${Waiting} error=${error} />`;
  return html`
    <div class="grid" tabindex="0">
      <table>
        <thead><tr><th>Day</th><th>Calls</th><th>Tokens</th><th>Cost</th></tr></thead>
        <tbody>
          ${value.days.map(day => html`
            <tr key=${day.day}><td>${day.day}</td><td>${count(day.calls)}</td><td>${count(day.inputTokens + day.outputTokens)}</td><td>${cost(day)}</td></tr>`)}
        </tbody>
      </table>
    </div>`;
}
