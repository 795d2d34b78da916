// Watches how the program orders things and picks a winner, so that the checks can name ties.

/** @typedef {(a: any, b: any) => any} Pairwise */
/** @typedef {{Top: Record<string, unknown>[], Level?: boolean[], Shared?: unknown[]}} Ranking */

/** How many items of a ranking are reported, and how many rankings. */
const rankingSize = 24;

/** @type {(() => Ranking | undefined)[]} Worked out only once the program has ended. */
const rankings = [];

/** Whether a sort is calling the program's comparison. */
let sorting = false;

/** Whether the program has put anything in order itself. */
let sortedItself = false;

/** @type {unknown[] | undefined} The first two values that were compared since this was cleared. */
let firstCompared;

/** @type {unknown} The last value that was found equal to another. */
let lastMatch;

/** @type {unknown[]} The last few results of Math.max and Math.min. */
const extremes = [];

/** @typedef {{high: any, low: any, highest: unknown[], lowest: unknown[], above: boolean, below: boolean}} Contest */

/** @type {Map<Watch, Contest>} */
const contests = new Map();

/** @param {() => Ranking | undefined} ranking */
function remember(ranking) {
  if (rankings.push(ranking) > rankingSize) rankings.shift();
}

/**
 * An item's strings and numbers, by path, as far as the program's text names them.
 * @param {any} item
 * @param {string} path
 * @param {Record<string, unknown>} into
 */
function flatten(item, path = "", into = {}) {
  if (typeof item === "string" ? item.length <= longestText : isPlain(item) && item - item == 0) into[path] = item;
  else if (item && typeof item === "object" && path.split("/").length <= 4) {
    const list = Array.isArray(item);
    for (const key of list ? (item.length > 8 || path.length > 2 ? [] : Object.keys(item)) : Object.keys(item)) {
      if (list || settings.Code.includes(key)) flatten(item[key], `${path}/${key}`, into);
    }
  }
  return into;
}

/** @param {unknown[]} items All of which rank equal. @returns {Ranking | undefined} */
function tie(items) {
  return items.length > 1 ? { Top: items.slice(0, rankingSize).map((item) => flatten(item)) } : undefined;
}

/**
 * Follows the highest and the lowest value that one comparison meets, with the items that have it.
 * @param {Watch} watch @param {any} a @param {any} b @param {unknown[]} ofA @param {unknown[]} ofB
 * @returns {boolean} Whether it may still be picking a winner, and is no mere threshold.
 */
function compete(watch, a, b, ofA, ofB) {
  let contest = contests.get(watch);
  if (!contest) contests.set(watch, (contest = { high: a, low: a, highest: [], lowest: [], above: false, below: false }));
  watch.contest = contest;
  if (a > contest.high || b > contest.high) Object.assign(contest, { high: a > b ? a : b, highest: [] });
  if (a < contest.low || b < contest.low) Object.assign(contest, { low: a < b ? a : b, lowest: [] });
  if (a === b && a === contest.high && contest.highest.length < rankingSize) contest.highest.push(ofA, ofB);
  if (a === b && a === contest.low && contest.lowest.length < rankingSize) contest.lowest.push(ofA, ofB);
  // The best so far may be a bare number, so the item that set it is kept as it goes by.
  if (contest.highest.length === 0 && a !== b) contest.highest.push(a > b ? ofA : ofB);
  if (contest.lowest.length === 0 && a !== b) contest.lowest.push(a < b ? ofA : ofB);
  contest.above ||= a > b;
  contest.below ||= a < b;
  return !(contest.above && contest.below && (watch.left.size === 1 || watch.right.size === 1));
}

/**
 * Notes a result of Math.max or Math.min, and a find that stopped at the first item to have one.
 * @param {any} self @param {any} test @param {unknown} result
 */
function notePick(self, test, result) {
  if (result !== undefined) noteUse(self, "Searched");
  if (self === Math && extremes.push(result) > 4) extremes.shift();
  if (Array.isArray(self) && lastMatch !== undefined && extremes.includes(lastMatch)) remember(() => tie(self.filter(test)));
}

/**
 * @param {unknown[]} head
 * @param {Pairwise} compare
 * @returns {Ranking | undefined}
 */
function rank(head, compare) {
  /** @type {unknown[]} */
  const Shared = [];
  const Level = head.map((item, i) => {
    firstCompared = undefined;
    // A comparison such as a < b ? 1 : -1 never gives 0, but gives equals the same either way round.
    const level = i > 0 && Number(compare(head[i - 1], item)) === Number(compare(item, head[i - 1]));
    // One with a second key, as in a - b || c, hides a tie in its first.
    const [a, b] = /** @type {unknown[] | undefined} */ (firstCompared) ?? [];
    Shared.push(a === b && typeof a === "number" ? a : null);
    return level;
  });
  return Level.includes(true) || Shared.some((value) => value !== null) ? { Top: head.map((item) => flatten(item)), Level, Shared } : undefined;
}

/**
 * Shows each integer within a value as a BigInt, since the two kinds do not subtract.
 * @param {any} value
 * @returns {any}
 */
function widen(value) {
  if (Number.isInteger(value)) return BigInt(value);
  return value && typeof value === "object" ? new Proxy(value, { get: (target, key) => widen(target[key]) }) : value;
}

/**
 * Lets a - b order integers of any size.
 * @param {Pairwise} compare
 * @returns {Pairwise}
 */
function forBigIntegers(compare) {
  return (a, b) => {
    try {
      return Number(compare(a, b));
    } catch (error) {
      if (!/bigint/i.test(String(error))) throw error;
      return Number(compare(widen(a), widen(b)));
    }
  };
}

/** @param {(this: any[], compare?: Pairwise) => any[]} native */
function watchedSort(native) {
  /** @this {any[]} @param {Pairwise} [compare] */
  return function (compare) {
    sortedItself = true;
    if (typeof compare !== "function") {
      const items = Array.isArray(this) ? this : [];
      const lateItems = late.length > 0 ? items.filter((item) => lateValues.has(item)) : [];
      for (const item of [...items.slice(0, mostValues), ...new Set(lateItems)]) sortWatch.sample(item, item);
      return native.call(this, compare);
    }
    const order = sawBigInteger ? forBigIntegers(compare) : compare;
    sorting = true;
    try {
      const sorted = native.call(this, order);
      if (Array.isArray(sorted) && sorted.length > 1) {
        const [head, tail] = [sorted.slice(0, rankingSize), sorted.slice(-rankingSize).reverse()];
        remember(() => rank(tail, order));
        remember(() => rank(head, order));
      }
      return sorted;
    } finally {
      sorting = false;
    }
  };
}

const { sort, toSorted } = Array.prototype;
install(Array.prototype, { sort: watchedSort(sort), toSorted: watchedSort(toSorted) });

/** Calls the program's own comparisons again, so it must come after its result is written. */
function finishedRankings() {
  for (const { highest, lowest } of contests.values()) rankings.push(() => tie(lowest), () => tie(highest));
  for (const watch of watches) {
    if (watch.kind !== "subtract" && watch.kind !== "order") continue;
    watch.funds = allowance;
    watch.use(watch.observer());
  }
  return rankings.slice().flatMap(attempt);
}
