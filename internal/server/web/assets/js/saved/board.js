// The board: each saved question with its latest answer.
import {Answer, Assumptions} from "../chat/answer.js";
import {get} from "../core/api.js";
import {app, isAdmin, isLocal, link} from "../core/app.js";
import {html, useMemo} from "../core/view.js";
import {plural, visible} from "../core/words.js";
import {Chart} from "../data/chart.js";
import {listsIn} from "../data/rows.js";
import {groupsOf, seriesOf} from "../data/series.js";
import {Button, Empty, Waiting} from "../ui/basics.js";
import {useFirst, useSearch} from "../ui/long.js";
import {Page} from "../ui/shell.js";
import {Sparkline} from "./history.js";
import {WebhookHosts} from "./hosts.js";
import {ArgList, areDefaults, runAside} from "./params.js";
import {SavedPage} from "./question.js";
import {isHalted, isOwn, ownerOf, Since, standingOf, Unreachable, usePolled} from "./standing.js";
import {StrayWatches, WatchTag} from "./watches.js";

const tilesStep = 24, runsInLine = 60, answerLength = 280;

async function load() {
  const [{questions}, {series}, watching] = await Promise.all([get("questions"), get("saved-history", {limit: runsInLine}), get("watches")]);
  return {questions, series, watching};
}

/** The board, or the one question that the address names. */
export function Saved() {
  const [, ...name] = app.use().path, ref = name.join("/");
  return ref ? html`<${SavedPage} key=${ref} name=${ref} />` : html`<${Board} />`;
}

function Board() {
  const {value, error, reload, unreachable} = usePolled(load, []);
  const [found, search] = useSearch(value?.questions ?? [], "Find a saved question", ({ref, question = ""}) => `${ref} ${question}`);
  const [shown, more] = useFirst(found, "questions", {step: tilesStep});
  const hosts = value && isAdmin() && !isLocal() && html`<${WebhookHosts} hosts=${value.watching.hosts ?? []} onSaved=${reload} />`;
  return html`
    <${Page} title="Saved questions" about="These run with no model. You see your own last answer to each, from your own credentials." actions=${hosts}>
      <${Unreachable} error=${unreachable} />
      <${StrayWatches} watches=${value?.watching.watches.filter(({name}) => !value.questions.some(({ref}) => ref === name)) ?? []} reload=${reload} />
      ${!value ? html`<${Waiting} error=${error} />`
        : value.questions.length === 0 ? html`<${Empty} icon="bookmark" title="No question is saved yet">Choose Save under an answer that you will want again.<//>` : html`
        ${search}
        <div class="board">
          ${shown.map(question => html`
            <${Tile} key=${question.ref} question=${question} series=${value.series.find(({name}) => name === question.ref)}
              watches=${value.watching.watches.filter(({name}) => name === question.ref)} reload=${reload} />`)}
        </div>
        ${more}`}
    <//>`;
}

/** @param {{question: SavedQuestion, series?: SavedSeries, watches: Watch[], reload: () => Promise<void>}} props */
function Tile({question, series, watches, reload}) {
  const {ref, name} = question, standing = standingOf(question, series);
  const halted = isHalted(question), runnable = !question.writes && !halted;
  const rerun = () => runAside(question, series?.args).finally(reload);
  return html`
    <article class="card tile ${standing?.tone ?? ""}" data-standing=${standing?.label ?? ""}>
      <header>
        <div>
          <h2><a href=${link("saved", ref)}>${visible(name)}</a></h2>
          ${areDefaults(question, series?.args) && question.question && html`<p dir="auto">${visible(question.question)}</p>`}
        </div>
        ${standing && html`<span class="tag ${standing.tone}">${standing.label}</span>`}
      </header>
      ${!areDefaults(question, series?.args) && html`<${ArgList} args=${series?.args} />`}
      ${standing && html`<p class="reason" dir="auto">${shortened(visible(standing.reason))}</p>`}
      ${series && !standing?.void && html`<${Glance} series=${series} />`}
      ${!series && !standing && html`<p class="muted">${question.writes ? "It changes data. Open it to run it." : "You have not run it yet."}</p>`}
      <footer>
        ${series && html`<span>Ran <${Since} at=${series.runs[0].at} /></span>`}
        ${isOwn(question) ? question.shared && html`<span class="tag">Shared</span>` : html`<span>By ${visible(ownerOf(question))}</span>`}
        ${question.writes && html`<span class="tag warn">Changes data</span>`}
        <${WatchTag} watches=${watches} halted=${halted} />
        ${runnable && html`<span class="end"><${Button} kind="small" icon="play" label="Run ${visible(ref)}" onClick=${rerun}>Run<//></span>`}
      </footer>
    </article>`;
}

/** @param {string} text */
const shortened = text => (text.length > answerLength ? `${text.slice(0, answerLength).toWellFormed()}…` : text);

/** An answer at a glance: its words, its assumptions, its chart and its history. @param {{series: SavedSeries}} props */
function Glance({series}) {
  const {answer, data} = series.result;
  const lists = useMemo(() => listsIn(data, groupsOf), [series.runs[0].at]);
  const chart = useMemo(() => lists.length === 1 && seriesOf(lists[0].rows), [lists]);
  // The marks would lead to evidence that is not here.
  const words = answer.replace(/ (?:\[\d+\]–?)+$/m, "");
  return html`
    <${Answer} text=${shortened(words)} />
    <${Assumptions} result=${series.result} shown=${shortened(words)} />
    ${chart ? html`<${Chart} series=${chart} />` : lists.length === 1 && html`<small>${plural(lists[0].rows.length, "row")}</small>`}
    <${Sparkline} series=${series} />`;
}
