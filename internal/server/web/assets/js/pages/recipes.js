// The programs that are kept, to answer a question again with no model.
import {askAnew} from "../chat/conversation.js";
import {get, post} from "../core/api.js";
import {useLive} from "../core/state.js";
import {html} from "../core/view.js";
import {visible, when} from "../core/words.js";
import {Button, Card, Code, Empty, Failure, Fold, Waiting} from "../ui/basics.js";
import {Prompt} from "../ui/dialog.js";
import {Field} from "../ui/forms.js";
import {useFirst, useSearch} from "../ui/long.js";
import {Page} from "../ui/shell.js";

export function Recipes() {
  const {value, error, reload} = useLive(() => get("recipes"), []);
  const [found, search] = useSearch(value?.recipes ?? [], "Find a recipe", ({question, sources}) => `${question} ${sources ?? ""}`);
  const [shown, more] = useFirst(found, "recipes");
  return html`
    <${Page} title="Recipes" about="A program that worked is kept as a recipe. The same question, even with other values, then needs no model. Recipes hold no data, and only you see yours.">
      ${!value ? html`<${Waiting} error=${error} />`
        : value.recipes.length === 0 ? html`<${Empty} icon="book-bookmark" title="No recipes yet">One is kept when a model answers a question of yours.<//>` : html`
        ${search}
        <ul class="list top">
          ${shown.map(({id, question, program, sources, createdAt, retired}) => html`
            <li key=${id}>
              <div>
                <strong>${question}</strong>
                <small>${[...(sources ?? []), when(createdAt)].join(" · ")}</small>
                ${retired && html`<small><span class="tag warn">Retired</span> ${visible(retired)}</small>`}
                ${program && html`<${Fold} summary="Program"><${Code} text=${program.trim()} /><//>`}
              </div>
              ${!retired && html`<${Prompt} button=${{kind: "small", children: "Ask"}} title="Ask with this recipe" submit="Ask" onSubmit=${(/** @type {{question: string}} */ values) => askAnew(values.question, {sources: sources ?? undefined})}>
                <${Field} label="Question" name="question" initial=${question} required autofocus hint="Change its names and numbers, and keep the other words." />
              <//>`}
              <${Button} kind="quiet small" icon="trash" label="Forget this recipe" onClick=${() => post("recipes/remove", {id}).then(reload)} />
            </li>`)}
        </ul>
        ${more}`}
      <${Examples} />
    <//>`;
}

function Examples() {
  const {value, error, reload} = useLive(() => get("examples"), []);
  if (!value?.examples.length) return html`<${Failure} error=${error} />`;
  return html`
    <${Card} title="Saved examples" about="A draft for the same goal gives this code back.">
      <ul class="list top">
        ${value.examples.map(({id, goal, source, language, code}) => html`
          <li key=${id}>
            <div><strong>${goal}</strong><small>${source} · ${language}</small><${Fold} summary="Code"><${Code} text=${code} plain /><//></div>
            <${Button} kind="quiet small" icon="trash" label="Forget this example" onClick=${() => post("examples/remove", {id}).then(reload)} />
          </li>`)}
      </ul>
    <//>`;
}
