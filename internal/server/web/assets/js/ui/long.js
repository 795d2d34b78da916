// Lists that may be long. A browser takes about a second to draw a few thousand items, so they are drawn in steps.
import {html, useState} from "../core/view.js";
import {count} from "../core/words.js";
import {Button, Icon} from "./basics.js";
import {valueTo} from "./forms.js";

const usualStep = 100, searchFrom = 6;

/**
 * Returns the items to draw, and a button for more of them if there are more. `noun` says what they are, in the plural.
 * @template T
 * @param {T[]} items
 * @param {string} noun
 * @param {{step?: number, first?: number}} [sizes]
 * @returns {[T[], Children]}
 */
export function useFirst(items, noun, {step = usualStep, first = step} = {}) {
  const [limit, setLimit] = useState(first);
  const more = items.length > limit && html`
    <div><${Button} kind="small" onClick=${() => setLimit(limit + step)}>Show more of the ${count(items.length)} ${noun}<//></div>`;
  return [items.slice(0, limit), more];
}

/**
 * Returns the items whose text has every word that is typed, and the box to type in, which a short list does without.
 * @template T
 * @param {T[]} items
 * @param {string} label
 * @param {(item: T) => string} textOf
 * @returns {[T[], Children]}
 */
export function useSearch(items, label, textOf) {
  const [typed, setTyped] = useState("");
  const words = typed.toLowerCase().split(/\s+/);
  const found = items.filter(item => words.every(word => textOf(item).toLowerCase().includes(word)));
  const box = (items.length > searchFrom || typed !== "") && html`
    <label class="search"><${Icon} name="search" /><input type="search" aria-label=${label} placeholder=${label} onInput=${valueTo(setTyped)} /></label>
    ${found.length === 0 && html`<p class="muted" role="status">None has those words.</p>`}`;
  return [found, box];
}
