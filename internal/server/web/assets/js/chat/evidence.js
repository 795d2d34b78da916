// What an answer rests on: its citations, and the request and rows behind each.
import {get} from "../core/api.js";
import {textOf} from "../core/json.js";
import {useLoad} from "../core/state.js";
import {html} from "../core/view.js";
import {count, plural, visible} from "../core/words.js";
import {ResponseData} from "../data/data.js";
import {marksOf, quotes, wordsOf} from "../data/marks.js";
import {Button, Code, Notice, OpName, Waiting} from "../ui/basics.js";
import {Dialog} from "../ui/dialog.js";
import {useFirst} from "../ui/long.js";
import {RequestView} from "./request.js";

const citationsShown = 4;

/** @param {Citation} citation */
function extent({description, status, rows, pages}) {
  if (description) return "from the description";
  if (status >= 400) return `status ${status}`;
  return [rows > 0 && plural(rows, "row"), pages > 1 && plural(pages, "page")].filter(Boolean).join(", ");
}

/** @param {{citations: Citation[], onCite: (n: number) => void}} props */
export function Citations({citations, onCite}) {
  // The button takes the room of one.
  const [shown, more] = useFirst(citations, "citations", {first: citations.length > citationsShown + 1 ? citationsShown : citationsShown + 1});
  return citations.length > 0 && html`
    <ul class="citations" aria-label="Evidence">
      ${shown.map(citation => html`
        <li>
          <button onClick=${() => onCite(citation.n)}>
            <span class="cite">${citation.n}</span>
            ${citation.op && html`<${OpName} op=${citation.op} />`}
            <small>${[citation.source, extent(citation)].filter(Boolean).join(" · ")}</small>
            ${!citation.complete && !citation.description && html`<span class="tag warn">incomplete</span>`}
          </button>
        </li>`)}
      ${more && html`<li>${more}</li>`}
    </ul>`;
}

/** `onCite` shows another citation, or none for 0. @param {{runId: string, result: Result, n: number, onCite: (n: number) => void}} props */
export function Evidence({runId, result, n, onCite}) {
  const citation = result.citations[n - 1], total = result.citations.length;
  return html`
    <${Dialog} kind="drawer" title=${total > 1 ? `Evidence ${n} of ${count(total)}` : "Evidence"} onClose=${() => onCite(0)}>
      <div class="row">
        ${citation.op && html`<${OpName} op=${citation.op} />`}<span class="tag">${citation.source}</span>
        ${total > 1 && html`
          <span class="row tight end">
            <${Button} kind="small" onClick=${() => onCite(((n + total - 2) % total) + 1)}>Previous<//>
            <${Button} kind="small" onClick=${() => onCite((n % total) + 1)}>Next<//>
          </span>`}
      </div>
      ${citation.description
        ? html`<${Notice}>This comes from the API's description. No request was sent.<//>${citation.excerpt && html`<${Code} text=${citation.excerpt} plain />`}`
        : html`<${Exchange} key=${n} runId=${runId} result=${result} citation=${citation} />`}
    <//>`;
}

/** @param {{runId: string, result: Result, citation: Citation}} props */
function Exchange({runId, result, citation}) {
  const {n, status, pages, rows, complete, limit, args, defaults} = citation;
  const {value, error} = useLoad(async () => {
    if (!runId) throw new Error("The history keeps no requests or responses. Run the question again to see them.");
    const evidence = await get("evidence", {runId, n});
    return {...evidence, marks: marksOf(result, citation, evidence.response)};
  }, []);
  const counted = rows > 1 && [String(rows), count(rows)].some(text => quotes(wordsOf(result), text));
  /** @param {Args | null | undefined} values @param {string} [remark] */
  const filters = (values, remark) => Object.entries(values ?? {}).filter(([name]) => name !== "body").map(([name, given]) => html`
    <li><code>${visible(`${name} = ${textOf(given)}`)}</code>${remark && html` <small>${remark}</small>`}</li>`);
  const inForce = [...filters(args), ...filters(defaults, "by default")];
  return html`
    <dl class="facts">
      ${status > 0 && html`<div><dt>Status</dt><dd>${status}</dd></div>`}
      <div><dt>Pages</dt><dd>${count(pages)}</dd></div>
      ${(rows > 0 || Array.isArray(value?.response)) && html`<div><dt>Rows</dt><dd>${counted ? html`<mark>${count(rows)}</mark>` : count(rows)}</dd></div>`}
      <div><dt>Read</dt><dd>${!complete ? "Incomplete" : limit ? `First ${count(limit)}` : "In full"}</dd></div>
    </dl>
    ${!complete && html`<${Notice} tone="warn">This call failed or was cut short, so the answer does not rest on all of its rows.<//>`}
    ${inForce.length > 0 && html`<h3>Filters in force</h3><ul class="filters">${inForce}</ul>`}
    ${!value && html`<${Waiting} error=${error} />`}
    ${value?.request && html`<h3>${pages > 1 ? `Request, the first of ${count(pages)}` : "Request"}</h3><${RequestView} request=${value.request} />`}
    ${value && html`
      <h3>Response${value.marks.size > 0 && html`<small>Values that the answer quotes are marked.</small>`}</h3>
      ${value.response === null ? html`<p class="muted">It has no content.</p>` : html`<${ResponseData} value=${value.response} name="${complete ? "" : "partial "}evidence ${n}" marks=${value.marks} />`}`}`;
}
