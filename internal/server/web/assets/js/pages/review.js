// The endpoints that were read out of prose, each beside the lines that it came from.
import {get, post} from "../core/api.js";
import {refreshSources} from "../core/app.js";
import {useLive} from "../core/state.js";
import {html} from "../core/view.js";
import {count, visible} from "../core/words.js";
import {Button, Card, Failure, OpName} from "../ui/basics.js";
import {useFirst} from "../ui/long.js";

/** @param {{finding: Finding}} props */
function Lines({finding: {line, text, around = [text], firstLine = line}}) {
  return html`
    <div class="lines">
      ${around.map((words, i) => html`<div class=${firstLine + i === line ? "found" : ""}><span>${firstLine + i}</span><code>${visible(words)}</code></div>`)}
    </div>`;
}

/** It shows nothing for a source that was not read from prose. @param {{name: string}} props */
export function Review({name}) {
  const {value, error, reload} = useLive(() => get("review", {source: name}), [name]);
  const [shown, more] = useFirst(value?.findings ?? [], "endpoints");
  if (!value?.findings.length) return html`<${Failure} error=${error} />`;
  const {findings} = value, waiting = findings.filter(finding => !finding.approved), reads = waiting.filter(finding => finding.effect === "read");

  /** @param {"approve" | "reject"} verdict @param {Finding[]} chosen */
  async function settle(verdict, chosen) {
    await post("review", {source: name, [verdict]: chosen.map(finding => finding.op)});
    await Promise.all([reload(), refreshSources()]);
  }
  return html`
    <${Card} title="Review the endpoints" action=${reads.length > 0 && html`<${Button} kind="small" onClick=${() => settle("approve", reads)}>Approve all reads<//>`}
      about="Parley read these out of prose, so it calls only those that you approve. ${count(findings.length - waiting.length)} of ${count(findings.length)} approved.">
      <ul class="findings">
        ${shown.map(finding => html`
          <li key=${finding.op}>
            <div class="stack tight">
              <${OpName} op=${finding.op} />
              ${finding.summary && html`<small>${visible(finding.summary)}</small>`}
              <div class="row">
                <${Button} kind="small" label="${finding.approved ? "Withdraw" : "Approve"} ${finding.op}" onClick=${() => settle(finding.approved ? "reject" : "approve", [finding])}>
                  ${finding.approved ? "Withdraw" : "Approve"}
                <//>
                ${finding.approved && html`<span class="tag good">Approved</span>`}
                ${finding.effect === "write" && html`<span class="tag warn">Changes data</span>`}
              </div>
            </div>
            <${Lines} finding=${finding} />
          </li>`)}
      </ul>
      ${more}
    <//>`;
}
