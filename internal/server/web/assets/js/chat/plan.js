// What a plan's requests would do: each record by name, and old values beside new.
import {html} from "../core/view.js";
import {count, visible} from "../core/words.js";
import {Fold} from "../ui/basics.js";
import {Check} from "../ui/forms.js";
import {useFirst} from "../ui/long.js";

/** A plan with more changes is shown by its groups. */
const largeBatch = 10;
const tones = {create: "good", change: "warn", delete: "bad", call: "warn", read: ""};

/** @typedef {{leftOut: number[], onToggle?: (i: number) => void}} Choosing With no `onToggle`, nothing can be left out. */

/** @param {{plan: Plan} & Choosing} props */
export function PlanView({plan, ...choosing}) {
  /** @param {number[]} positions */
  const list = positions => html`<${Changes} plan=${plan} positions=${positions} ...${choosing} />`;
  const all = plan.changes.map((_, i) => i), stale = all.filter(i => plan.changes[i].stale);
  if (all.length <= largeBatch) return list(all);
  return html`
    ${stale.length > 0 && list(stale)}
    ${plan.groups.map(({title, changes}) => {
      const rest = changes.filter(i => !plan.changes[i].stale), names = rest.map(i => plan.changes[i].name).filter(Boolean);
      if (changes.length === 1) return rest.length > 0 && list(rest);
      const notes = [...new Set(rest.flatMap(i => plan.changes[i].notes ?? []))].slice(0, 3);
      return html`
        <div class="batch">
          <strong>${visible(title)}</strong>
          ${names.length > 0 && html`<p class="muted">${some(names.slice(0, largeBatch), rest.length)}</p>`}
          ${notes.map(note => html`<p class="caution">Of some of these: ${visible(note)}</p>`)}
          ${rest.length > 0 && html`<${Fold} summary="Show each of the ${count(rest.length)}">${list(rest)}<//>`}
        </div>`;
    })}`;
}

/** @param {{plan: Plan, positions: number[]} & Choosing} props */
function Changes({plan, positions, ...choosing}) {
  const [drawn, more] = useFirst(positions, "changes");
  return html`<ul class="changes">${drawn.map(i => html`<${ChangeView} key=${i} change=${plan.changes[i]} i=${i} ...${choosing} />`)}</ul>${more}`;
}

/** @param {unknown[]} names @param {number} all */
const some = (names, all) => visible(names.join(", ")) + (all > names.length ? `, and ${count(all - names.length)} more` : "");

/** A value is shown as JSON, so that 3 and "3" differ. @param {unknown} value */
const shown = value => visible(JSON.stringify(value));

/** @param {{change: Change, i: number} & Choosing} props */
function ChangeView({change: {verb, title, records, matches, fields, notes, stale}, i, leftOut, onToggle}) {
  const heading = html`<span class="tag ${tones[verb]}">${verb}</span> <bdi>${visible(title.slice(verb.length + 1))}</bdi>`;
  return html`
    <li class=${leftOut.includes(i) ? "left-out" : ""}>
      ${onToggle ? html`<${Check} aria-label="Send: ${visible(title)}" checked=${!leftOut.includes(i)} onChange=${() => onToggle(i)}>${heading}<//>` : html`<p>${heading}</p>`}
      ${stale && html`<p class="caution"><strong>${visible(stale)}</strong></p>`}
      ${fields && html`
        <dl>
          ${fields.map(field => html`
            <div>
              <dt>${visible(field.field)}</dt>
              <dd>
                ${"old" in field && html`<del>${shown(field.old)}</del> <span class="muted">→</span> `}
                ${"new" in field ? html`<ins>${shown(field.new)}</ins>` : html`<span class="muted">removed</span>`}
              </dd>
            </div>`)}
        </dl>`}
      ${matches && html`<p>${some(matches, records)}</p>`}
      ${notes?.map(note => html`<p class="caution">${visible(note)}</p>`)}
    </li>`;
}
