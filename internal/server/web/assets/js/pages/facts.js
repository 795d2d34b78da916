// What the planner is told about one API, whenever that API is in use.
import {get, post} from "../core/api.js";
import {app, isAdmin, isLocal} from "../core/app.js";
import {useLive} from "../core/state.js";
import {html} from "../core/view.js";
import {visible} from "../core/words.js";
import {Button, Card, Failure} from "../ui/basics.js";
import {Prompt} from "../ui/dialog.js";
import {Field, Form} from "../ui/forms.js";
import {useFirst} from "../ui/long.js";

/** @typedef {import("../ui/forms.js").Values} Values */
/** @typedef {Gets["facts"]["facts"][number]} Fact */

export function Facts() {
  const {value, error, reload} = useLive(() => get("facts"), []);
  const names = app.use().sources.map(({name}) => name);
  const [shown, more] = useFirst(value?.facts ?? [], "facts");
  if (!value || names.length + value.facts.length === 0) return html`<${Failure} error=${error} />`;
  /** @param {Values} values @param {HTMLFormElement} form */
  const add = (values, form) => post("facts", values).then(reload).then(() => form.reset());
  return html`
    <${Card} title="Facts about APIs" about="The model reads a fact only when its API is in use. A new one retires the recipes for that API.">
      ${value.facts.length > 0 && html`<ul class="list">${shown.map(fact => html`<${Row} key=${fact.id} fact=${fact} reload=${reload} />`)}</ul>`}
      ${more}
      ${names.length > 0 && html`
        <${Form} submit="Add the fact" kind="" onSubmit=${add}>
          <${Field} label="API" name="source" options=${names.map(name => [name, name])} />
          <${Field} label="New fact" name="text" maxlength="300" required spellcheck placeholder="Countries are ISO codes." />
        <//>`}
    <//>`;
}

/** @param {{fact: Fact, reload: () => Promise<void>}} props */
function Row({fact: {id, source, text, author, own, shared, offered}, reload}) {
  const reach = shared ? "for everyone" : own ? "only for you" : `only for ${author}`;
  return html`
    <li>
      <div><span class="value" dir="auto">${visible(text)}</span><small>${[source, !isLocal() && reach, offered && "offered for sharing", shared && !own && `by ${author}`].filter(Boolean).join(" · ")}</small></div>
      ${isAdmin() && !isLocal() && html`
        <${Button} kind="small" onClick=${() => post("facts/share", {id, shared: !shared}).then(reload)}>${shared ? "Stop sharing" : "Share with everyone"}<//>`}
      ${!isAdmin() && !shared && html`
        <${Button} kind="small" onClick=${() => post("facts/offer", {id, offered: !offered}).then(reload)}>${offered ? "Keep private" : "Offer to the team"}<//>`}
      ${(isAdmin() || !shared) && html`
        <${Prompt} button=${{kind: "quiet small", icon: "trash", label: "Delete this fact"}} title="Delete this fact?" submit="Delete" kind="danger"
          onSubmit=${() => post("facts/remove", {id}).then(reload)}><p class="value">${visible(text)}</p><//>`}
    </li>`;
}
