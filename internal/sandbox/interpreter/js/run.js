// The api object, and the functions through which Go drives a program.

/**
 * @typedef {object} Waiting
 * @property {[string, string]} op The source and the operation.
 * @property {(value: unknown) => void} resolve
 * @property {(error: Error) => void} reject
 * @property {Error} error Made at the call, so that it points there.
 */

/** @type {Map<number, Waiting>} */
const waiting = new Map();

/** @type {object[]} The calls that the parent has not heard of yet. */
let fresh = [];
let freshUntouched = 0;
let callCount = 0;

/** @type {Map<unknown, unknown>} Rejected promises that nothing handles, with their reasons. */
const unhandled = new Map();

/** @type {{text: string, notJSON: string[], answered: boolean} | undefined} */
let returned;

/** @param {any} options */
function readOptions(options) {
  if (typeof options !== "object" || Array.isArray(options)) throw misuse("a call's options must be an object, such as {limit: 5}");
  const { limit, count, ...others } = options;
  for (const name of Object.keys(others)) {
    throw misuse(`there is no option ${quoted(name)}: the options are limit and count, and arguments go in the object before them`);
  }
  const all = limit === undefined || limit === null || limit === Infinity;
  if (!all && !(Number.isInteger(Number(limit)) && limit >= 1)) throw misuse("the option limit must be a whole number from 1 up");
  if (typeof (count ?? false) !== "boolean") throw misuse("the option count must be true or false");
  return { Limit: all ? 0 : Math.min(Number(limit), 2 ** 31 - 1), Count: count === true };
}

/** @param {string} Source */
function caller(Source) {
  return (/** @type {unknown} */ Op, /** @type {unknown} */ args, /** @type {unknown} */ options) => {
    if (typeof Op !== "string") throw misuse(`api.${Source} takes the operation's name first, as a string`);
    if (waiting.size >= settings.Calls) {
      throw misuse(`the program started more than ${settings.Calls} calls at once, far more requests than a run may make (PARLEY_MAX_REQUESTS)`, "Limit");
    }
    const call = { Source, Op, Args: encodeArguments(args), ...readOptions(options ?? {}), ID: callCount++ };
    if (!fault) fresh.push(call);
    if (!touched) freshUntouched = fresh.length;
    const error = new Error();
    return new Promise((resolve, reject) => waiting.set(call.ID, { op: [Source, Op], resolve, reject, error }));
  };
}

/** @param {string[]} sources */
function newAPI(sources) {
  const callers = Object.assign(Object.create(null), Object.fromEntries(sources.map((name) => [name, caller(name)])));
  return new Proxy(Object.freeze(callers), {
    get(_, name) {
      if (name in callers || typeof name === "symbol" || name === "then" || name === "toJSON") return callers[name];
      throw misuse(`there is no source ${quoted(name)}: the sources are ${sources.map((known) => `api.${known}`).join(", ") || "none"}`);
    },
  });
}

/** @param {number} id */
function take(id) {
  const call = waiting.get(id);
  waiting.delete(id);
  return call;
}

const driver = {
  bigInteger,
  longDecimal,

  /** The engine makes a built-in on its first use. Those made now are in every program's copy of it. */
  warm() {
    const kinds = [Object, Array, String, Number, Promise, Map, Set, Error, RegExp, NativeDate];
    for (const holder of [globalThis, Math, JSON, Reflect, Object.getPrototypeOf([].values()), ...kinds, ...kinds.map((kind) => kind.prototype)]) {
      Object.getOwnPropertyDescriptors(holder);
    }
  },

  /** @param {typeof settings} start @param {Record<string, any> | null} globals */
  prepare(start, globals) {
    settings = start;
    sawBigInteger ||= /\dn\b|BigInt/.test(settings.Code);
    takeLateValues();
    settings.Earlier?.forEach((Cut, i) => watchList(globals?.earlier?.[i], { Call: -1 - i, RowsAt: null, Cut }));
    Object.assign(globalThis, globals, { api: newAPI(settings.Sources ?? []), now: new Date() });
  },

  /** @param {(...observers: unknown[]) => any} body A watched program gives its function once it has its observers. */
  async start(body) {
    try {
      const value = await (settings.Probes ? startWatching(settings.Probes, body) : body)();
      returned = { ...encodeResult(value), answered: typeof value?.answer === "string" };
    } catch (error) {
      fail(error);
    }
  },

  /** @param {unknown} error */
  fail: (error) => fail(error, callCount === 0 && error instanceof SyntaxError),

  /** @param {number} id */
  operation: (id) => stringify(waiting.get(id)?.op),

  /** @param {number} id @param {unknown} value @param {{RowsAt: string[] | null, Cut: boolean} | null} list */
  resolve(id, value, list) {
    takeLateValues();
    if (list) watchList(value, { ...list, Call: id });
    take(id)?.resolve(value);
  },

  /** @param {number} id */
  standIn: (id) => take(id)?.resolve(placeholder),

  /** @param {number} id @param {string} message @param {number} status */
  reject(id, message, status) {
    const call = take(id);
    if (!call) return;
    callErrors.set(call.error, id);
    call.reject(Object.assign(call.error, { message, status }));
  },

  /** @param {unknown} promise @param {unknown} reason @param {number} handled */
  rejected(promise, reason, handled) {
    if (handled) unhandled.delete(promise);
    else unhandled.set(promise, reason);
  },

  /** What happened since the last report, as JSON. */
  report() {
    if (waiting.size === 0) {
      // An error in a callback that nobody awaited may have left the result short.
      for (const reason of unhandled.values()) fail(reason);
      if (!returned) misuse("the program waits for a promise that nothing will settle, so it cannot end in its time (PARLEY_PROGRAM_TIMEOUT)", "Limit");
    }
    const step = { Calls: fresh, Touched: touched, Untouched: freshUntouched, Fault: fault, Done: !fault && waiting.size === 0 };
    [fresh, freshUntouched] = [[], 0];
    return stringify(step);
  },

  /** "fault" or "done" once the program has ended, and until then "". */
  state: () => (fault ? "fault" : waiting.size === 0 ? "done" : ""),

  trace,

  /** The program's value once it is done, and until then "". */
  result: () => (waiting.size === 0 && returned?.text) || "",
};
