// Chooses how to show a value: as a chart, as tables or as fields.
import {download, fileName} from "../core/files.js";
import {isNested, isRecord, pretty} from "../core/json.js";
import {html, useMemo} from "../core/view.js";
import {visible} from "../core/words.js";
import {Button, Fold} from "../ui/basics.js";
import {useFirst} from "../ui/long.js";
import {Chart} from "./chart.js";
import {listsIn} from "./rows.js";
import {groupsOf, seriesOf} from "./series.js";
import {Table} from "./table.js";
import {Tree} from "./tree.js";

const tablesStep = 6;

/** @param {{value: unknown, name: string, marks?: Set<string>}} props */
const Fields = ({value, name, marks}) => html`
  <div class="fields"><${Tree} value=${value} marks=${marks} /></div>
  <div><${Button} kind="quiet small" icon="download" onClick=${() => download(`${fileName(name)}.json`, new Blob([pretty(value)], {type: "application/json"}))}>Download as JSON<//></div>`;

/** @param {{name: string}} list */
const caption = ({name}) => name && html`<p class="caption">${visible(name)}</p>`;

/** Shows the first few of some tables, and offers the rest. @param {{tables: Children[]}} props */
const Several = ({tables}) => useFirst(tables, "tables", {step: tablesStep});

/** @param {{list: {name: string, rows: unknown[]}, name: string}} props */
function Charted({list, name}) {
  const series = useMemo(() => seriesOf(list.rows), [list]);
  const table = html`<${Table} rows=${list.rows} name=${name} />`;
  return html`${caption(list)}${series ? html`<${Chart} series=${series} /><${Fold} summary="Table">${table}<//>` : table}`;
}

/**
 * An answer's data. A plain value is in the answer already, and is not shown again. Every download of `partial` data says so in its name.
 * @param {{value: unknown, name: string, partial: boolean}} props
 */
export function AnswerData({value, name, partial}) {
  const lists = useMemo(() => listsIn(value, groupsOf), [value]);
  if (!isNested(value) || Object.keys(value).length === 0) return null;
  const prefix = partial ? "partial " : "", allShown = !isRecord(value) || lists[0]?.pointer === "";
  return html`
    <${Several} tables=${lists.map(list => html`<${Charted} list=${list} name=${prefix + (list.name || name)} />`)} />
    ${!allShown && html`<${Fold} summary=${lists.length ? "All of the data" : "Data"}><${Fields} value=${value} name=${prefix + name} /><//>`}`;
}

/** A response, with its cited values marked. @param {{value: unknown, name: string, marks: Set<string>}} props */
export function ResponseData({value, name, marks}) {
  const lists = useMemo(() => listsIn(value), [value]);
  const fields = html`<${Fields} value=${value} name=${name} marks=${marks} />`;
  if (lists.length === 0) return fields;
  const markedElsewhere = [...marks].some(mark => !lists.some(({pointer}) => `${mark}/`.startsWith(`${pointer}/`) || pointer.startsWith(`${mark}/`)));
  return html`
    <${Several} tables=${lists.map(list => html`${caption(list)}<${Table} rows=${list.rows} name=${name} pointer=${list.pointer} marks=${marks} inView=${12} />`)} />
    ${isRecord(value) && html`<${Fold} summary="The whole response" open=${markedElsewhere}>${fields}<//>`}`;
}
