// The plan that a run waits with, to approve, edit, cut down or reject.
import {isRecord, parse, pretty} from "../core/json.js";
import {messageOf, useWork} from "../core/state.js";
import {html, useState} from "../core/view.js";
import {count, plural, sentence, visible} from "../core/words.js";
import {Button, Failure, Fold, Icon, Notice} from "../ui/basics.js";
import {Field, Form} from "../ui/forms.js";
import {useFirst} from "../ui/long.js";
import {PlanView} from "./plan.js";
import {RequestView} from "./request.js";

/** @param {string} text @param {number} i */
function readArguments(text, i) {
  try {
    const args = parse(text);
    if (isRecord(args)) return args;
    throw new Error("it is not an object");
  } catch (error) {
    throw new Error(`The arguments of request ${i + 1} must be a JSON object: ${messageOf(error)}`);
  }
}

/**
 * `decide` is unset until the server has said which approval this is. `tried` is the last decision that was sent from this page.
 * @param {{actions: Action[], plan?: Plan, tried?: Decision, decide?: (decision: Decision) => Promise<void>}} props
 */
export function Approval({actions, plan, tried, decide}) {
  // An edit that the server could not use comes back as it was typed.
  const refused = plan?.problem ? tried : undefined;
  const [editing, setEditing] = useState(refused?.decision === "edit");
  const [leftOut, setLeftOut] = useState(refused?.leaveOut ?? []);
  const {busy, error, run} = useWork();
  const several = actions.length > 1, sending = actions.length - leftOut.length;

  /** @param {import("../ui/forms.js").Values} values */
  function sendEdited(values) {
    const editedData = actions.map(({args}, i) => {
      const edited = leftOut.includes(i) ? args : readArguments(values[i], i);
      return pretty(edited) === pretty(args) ? null : edited;
    });
    return decide?.(editedData.some(Boolean) ? {decision: "edit", editedData, leaveOut: leftOut} : {decision: "approve", leaveOut: leftOut});
  }
  /** @param {Decision} decision @param {boolean} [possible] */
  const settle = (decision, possible = true) => ({disabled: !decide || busy || !possible, onClick: () => run(() => decide?.(decision))});
  /** @param {number} i */
  const toggle = i => setLeftOut(now => (now.includes(i) ? now.filter(other => other !== i) : [...now, i]));

  const [drawn, more] = useFirst(actions, "requests");
  const requests = html`${drawn.map(action => html`<${RequestView} request=${action} />`)}${more}`;
  const notes = plan?.notes ?? [...new Set(actions.map(({reason, source}) => (reason ? sentence(reason) : `It goes to ${source}.`)))];
  const approve = leftOut.length > 0 ? `Approve ${count(sending)} of ${count(actions.length)}` : several ? "Approve all" : "Approve";
  return html`
    <section class="outcome approval">
      <h3><${Icon} name="shield-exclamation-point" />${several ? `${plural(actions.length, "request")} wait` : "This request waits"} for your approval</h3>
      <div class="stack">
        ${plan && html`<p><strong>${visible(plan.summary)}</strong></p>`}
        ${notes.map(note => html`<p class="muted">${visible(note)}</p>`)}
        ${plan?.problem && html`<${Notice} tone="bad">${visible(plan.problem)} Nothing was sent.<//>`}
        ${editing ? html`
          <${Form} submit="Send with these edits" onSubmit=${sendEdited}
            actions=${html`<${Button} onClick=${() => setEditing(false)}>${plan?.problem ? "Discard the edits" : "Back"}<//>`}>
            ${actions.map(({op, args}, i) => {
              const initial = pretty(refused?.editedData?.[i] ?? args ?? {});
              return !leftOut.includes(i) && html`
                <${Field} class="mono" label="Arguments of ${visible(op)}" hint=${several && plan && visible(plan.changes[i].title)} name=${i} initial=${initial}
                  rows=${Math.min(initial.split("\n").length + 1, 16)} autofocus=${i === 0} />`;
            })}
          <//>` : html`
          ${plan ? html`
            <${PlanView} plan=${plan} leftOut=${leftOut} onToggle=${several ? toggle : undefined} />
            <${Fold} summary=${several ? "The exact requests" : "The exact request"}>${requests}<//>` : requests}
          <${Failure} error=${error} />
          <div class="row">
            <${Button} kind="primary" icon="check" ...${settle({decision: "approve", leaveOut: leftOut}, sending > 0)}>${approve}${plan?.problem && " without the edits"}<//>
            <${Button} icon="pencil" disabled=${!decide || busy || sending === 0} onClick=${() => setEditing(true)}>Edit<//>
            <${Button} icon="x" ...${settle({decision: "reject"})}>${several ? "Reject all" : "Reject"}<//>
          </div>`}
      </div>
    </section>`;
}

/** A run that needs more requests than it may make unasked. @param {{next: Action, decide?: (decision: Decision) => Promise<void>}} props */
export function Allowance({next, decide}) {
  const {busy, error, run} = useWork();
  /** @param {Decision} decision */
  const settle = decision => ({disabled: !decide || busy, onClick: () => run(() => decide?.(decision))});
  return html`
    <section class="outcome approval">
      <h3><${Icon} name="shield-exclamation-point" />This question needs many requests</h3>
      <div class="stack">
        <p>${visible(next.reason ?? "")}</p>
        <${Fold} summary="The next request"><${RequestView} request=${next} /><//>
        <${Failure} error=${error} />
        <div class="row">
          <${Button} kind="primary" icon="check" ...${settle({decision: "approve"})}>Allow up to ${plural(next.allows ?? 0, "request")}<//>
          <${Button} icon="x" ...${settle({decision: "reject"})}>Reject<//>
        </div>
      </div>
    </section>`;
}
