// Any JSON value, as fields that unfold.
import {isNested, textOf, within} from "../core/json.js";
import {html} from "../core/view.js";
import {plural, visible} from "../core/words.js";
import {Fold} from "../ui/basics.js";
import {useFirst} from "../ui/long.js";

/**
 * `marks` holds the pointers of the cited values, and of all that contains them.
 * @param {{value: unknown, pointer?: string, marks?: Set<string>}} props
 * @returns {Children}
 */
export function Tree({value, pointer = "", marks}) {
  const entries = isNested(value) ? Object.entries(value) : [];
  const [shown, more] = useFirst(entries, Array.isArray(value) ? "items" : "fields");
  if (entries.length === 0) {
    const text = visible(typeof value === "string" && value ? value : textOf(value) || JSON.stringify(value ?? null));
    return html`<span class="value ${value ? "" : "muted"}">${marks?.has(pointer) ? html`<mark>${text}</mark>` : text}</span>`;
  }
  /** @param {[string, unknown]} entry */
  function member([key, inner]) {
    const at = within(pointer, key), size = isNested(inner) ? Object.keys(inner).length : 0;
    const tree = html`<${Tree} value=${inner} pointer=${at} marks=${marks} />`;
    const folded = html`<${Fold} open=${marks?.has(at)} summary=${plural(size, Array.isArray(inner) ? "item" : "field")}>${tree}<//>`;
    return html`<div><dt>${visible(key)}</dt><dd>${size ? folded : tree}</dd></div>`;
  }
  return html`<dl class="tree">${shown.map(member)}</dl>${more}`;
}
