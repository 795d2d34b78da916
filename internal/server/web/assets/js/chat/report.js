// What follows an answer: its writes, its checks, its cost and how it was made.
import {get} from "../core/api.js";
import {html} from "../core/view.js";
import {count, dollars, duration, plural, visible} from "../core/words.js";
import {RefusedRead} from "../pages/reads.js";
import {Button, Code, Copy, Fold, Icon, OpName} from "../ui/basics.js";
import {useFirst} from "../ui/long.js";
import {curl, isHTTP} from "./request.js";

/** Each check's name, and what each verdict means. @type {[keyof Result["checks"], string, Record<Verdict, string>][]} */
const checks = [
  ["grounding", "Grounding", {pass: "The answer's values come from the API, or from attached files.", fail: "The answer could not be traced to the API's data.", unchecked: "There was no data to check."}],
  ["sufficiency", "Sufficiency", {pass: "Every page that was needed was read, and no call failed.", fail: "Some evidence is missing.", unchecked: "There was no answer to check."}],
  ["responsiveness", "Responsiveness", {pass: "A judge model found that it answers the question.", fail: "A judge model found that it does not answer the question.", unchecked: "No judge model looked at it."}],
];
const verdicts = {pass: ["good", "circle-check", "passed"], fail: ["bad", "circle-x", "failed"], unchecked: ["", "circle-dashed", "unchecked"]};
const planners = {
  model: "The model wrote this program, and Parley ran it.",
  recipe: "One of your recipes fitted the question, so no model planned it.",
  saved: "This is the program of a saved question.",
  direct: "Parley matched the question to one operation, with no model.",
};
const writesStep = 100;
const writeStates = {sent: ["good", "Sent"], unsent: ["", "Not sent"], unknown: ["warn", "Result unknown"]};

/** A long list has those that did not succeed first, so that none of them is out of sight. @param {{writes: Write[]}} props */
export function Writes({writes}) {
  /** @param {Write} write */
  const succeeded = ({state, status = 0}) => Number(state === "sent" && status < 400);
  const [shown, more] = useFirst(writes.length > writesStep ? writes.toSorted((a, b) => succeeded(a) - succeeded(b)) : writes, "writes", {step: writesStep});
  return writes.length > 0 && html`
    <ul class="writes" aria-label="Writes">
      ${shown.map(({state, status = 0, method, url, source}) => html`
        <li>
          <span class="tag ${status >= 400 ? "bad" : writeStates[state][0]}">${writeStates[state][1]}${status > 0 && ` · ${status}`}</span>
          ${method ? html`<${OpName} op="${method} ${url}" />` : source}
        </li>`)}
    </ul>
    ${more}`;
}

/** @param {Result} result */
function spending({usage: {model_calls, input_tokens, output_tokens, cost_usd}, planner, outcome}) {
  // A call that the model did not answer is not counted.
  const mayHaveCalled = outcome === "failed" && (planner ?? "model") === "model";
  if (model_calls === 0 && mayHaveCalled) return [];
  if (model_calls === 0) return [planner === "recipe" ? "recipe, no model call" : "no model call"];
  return [plural(input_tokens + output_tokens, "token"), cost_usd === undefined ? "cost unknown" : dollars(cost_usd)];
}

/** @param {Result} result */
function sight({model_saw = [], looks, usage, draft}) {
  if (model_saw.length > 0) return [`a model saw values of ${model_saw.join(", ")}`, ...(looks ? [plural(looks.length, "look")] : [])];
  return usage.model_calls > 0 && !draft ? ["no model saw an API's values"] : [];
}

/** @param {{result: Result, again?: () => void, children?: Children}} props */
export function Footer({result, again, children}) {
  const checked = Object.values(result.checks).some(verdict => verdict !== "unchecked");
  return html`
    <${RefusedRead} result=${result} again=${again} />
    <div class="footer">
      ${checked && html`
        <ul class="checks" aria-label="Checks">
          ${checks.map(([key, name, meanings]) => {
            const verdict = result.checks[key], [tone, icon, word] = verdicts[verdict];
            return html`<li class=${tone} title=${meanings[verdict]}><${Icon} name=${icon} />${name}<span class=${verdict === "pass" ? "unseen" : ""}> ${word}</span></li>`;
          })}
        </ul>`}
      <span class="spent">${[...sight(result), ...spending(result), duration(result.elapsed_ms)].join(" · ")}</span>
      <span class="row tight">
        ${children}
        <${Copy} label="Copy the answer" text=${() => result.answer} />
        ${again && html`<${Button} kind="quiet small" icon="refresh-cw" label="Ask again" onClick=${again} />`}
      </span>
    </div>`;
}

/** @param {{result: Result, runId: string}} props */
export function Method({result, runId}) {
  const {program, planner, citations, usage} = result;
  const [calls, more] = useFirst(citations.filter(citation => !citation.description), "calls");
  /** @param {number} n */
  async function command(n) {
    const {request} = await get("evidence", {runId, n});
    if (!request) throw new Error("The request is not kept.");
    return isHTTP(request) ? curl(request) : request.body;
  }
  return program && (planner !== "direct" || citations.length > 0) && html`
    <${Fold} summary=${result.pending?.length ? "The program that asks" : "How this was answered"}>
      ${planner && html`<p>${planners[planner]}${usage.model_calls > 0 && ` ${plural(usage.model_calls, "model call")} read ${count(usage.input_tokens)} tokens and wrote ${count(usage.output_tokens)}.`}</p>`}
      ${result.looks && html`<ol class="remarks" aria-label="Looks">${result.looks.map((look, i) => html`<li><strong>Look ${i + 1}:</strong> ${visible(look)}</li>`)}</ol>`}
      <div class="request">
        <div class="first"><span class="muted">Program</span><${Copy} text=${() => program} label="Copy the program" /></div>
        <${Code} text=${program.trim()} />
        ${calls.map(({n, op, url}) => html`
          <div class="first">
            <${OpName} op=${/^[A-Z]+ /.test(op) && url ? `${op.split(" ")[0]} ${url}` : op} />
            ${runId && html`<${Copy} text=${() => command(n)}>${url.startsWith("http") && !op.startsWith("tool ") ? "Copy as curl" : "Copy"}<//>`}
          </div>`)}
      </div>
      ${more}
      <dl class="tree">${checks.map(([key, name, meanings]) => html`<div><dt>${name}</dt><dd>${meanings[result.checks[key]]}</dd></div>`)}</dl>
    <//>`;
}
