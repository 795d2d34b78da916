// Observes what a program does with its values, at the probes that
// internal/check/syntax puts in it. Nothing here judges, and nothing here may
// change what the program computes.

/** The most values that are kept of one operand, and the longest text. */
const mostValues = 500;
const longestText = 200;

/** The most texts that are kept of those which were searched or cut. */
const mostWholes = 200;

/** What an observer may spend. A use costs 1 while it may still show something new, and more once that is unlikely. */
const allowance = 200000;
const dull = 100;

/** @type {((index: number, observer: unknown) => void) | undefined} Changes an observer of the program, once that has started. */
let replaceObserver;

/** @type {Watch[]} */
const watches = [];

/** Whether the program tested a value that was no number. */
let noticedNaN = false;

/** Whether the program's last find came up empty, and whether an argument was undefined after such a one. */
let foundNothing = false;
let lostArgument = false;

/** @param {unknown} value */
const isPlain = (value) => (typeof value === "object" ? value instanceof Number : typeof value !== "function" && typeof value !== "symbol" && value !== undefined);

/** @param {unknown} value */
const isNoNumber = (value) => typeof value === "string" && +value !== +value;

/** @param {unknown} value */
const isNumberAsText = (value) => typeof value === "string" && +value === +value && value.trim() !== "";

/** @param {unknown} value */
const isDate = (value) => value instanceof NativeDate;

/** Whether a number may be a time since 1970, and is no mark such as 0 or Infinity. @param {unknown} value */
const isTime = (value) => typeof value === "number" && value > 1e8 && value < 1e14;

/** @param {Set<unknown>} values @param {any} value */
function keep(values, value) {
  if (values.size >= mostValues && !isLate(value)) return;
  if (typeof value === "string") values.add(value.length > longestText ? value.slice(0, longestText) : value);
  else if (typeof value === "number" ? value - value === 0 : isPlain(value)) values.add(value);
}

/** The values that passed one probe. */
class Watch {
  /** @type {Set<unknown>} */ left = new Set();
  /** @type {Set<unknown>} */ right = new Set();
  /** @type {Set<unknown>} Texts that were taken for numbers or dates, and are none. */ unparsed = new Set();
  /** @type {Set<any>} What values were looked up in. */ holders = new Set();
  /** @type {Contest | undefined} Set while a comparison may be picking a winner. */ contest;
  /** @type {((...operands: any[]) => void) | undefined} Stands before the observer once its funds are spent. */ sift;
  /** @type {symbol | undefined} That of the method through which a call is watched. */ key;
  sieve = new Sieve();
  hit = false;
  objects = false;
  dates = false;
  otherCase = false;
  funds = allowance;

  /** @param {Probe} probe @param {number} index */
  constructor(probe, index) {
    this.probe = probe;
    this.index = index;
    this.kind = probe.Kind === "method" ? "" : probe.Kind;
  }

  /** @param {unknown} observer What the program is to call at this probe; null, or a method's own name, once it has been seen enough. */
  use(observer) {
    replaceObserver?.(this.index, observer);
  }

  /** @param {number} cost */
  spend(cost) {
    if ((this.funds -= sorting ? cost * 10 : cost) <= 0) this.retire();
  }

  /** Stops the watching, but for late values. */
  retire() {
    const { Kind, Name } = this.probe;
    if (late.length === 0 || Kind === "field" || Kind === "length" || this.sieve.spent) {
      this.use(Kind === "method" ? Name : null);
    } else if (Kind === "method") {
      this.sift ??= this.sieve.before(isLate, (self, _, args, result) => this.method(self, args, result), () => this.retire());
      this.use(this.observer());
    } else {
      const observe = /** @type {(a: unknown, b: unknown) => void} */ (this.observer());
      // A text that is no number may have been made from a late one, by taking off its currency sign, say.
      const picks = Kind === "number" || Kind === "prefix" ? isLateOrNoNumber : isLate;
      // The items of a comparison are left out, since a few late values are no contest.
      this.use((this.sift ??= this.sieve.before(picks, (a, b) => observe(a, b), () => this.retire())));
    }
  }

  /** @param {any} a @param {any} b */
  equal(a, b) {
    // Most rows repeat what has been seen.
    if (typeof a === "string" && (this.hit || a !== b) && this.left.has(a) && this.right.has(b) && (this.funds -= this.hit ? 10 : 1) > 0) return;
    if (a === b) {
      this.hit = true;
      lastMatch = a;
    } else if (isDate(a) ? isDate(b) || isTime(b) : isDate(b) && isTime(a)) {
      this.dates = true;
    } else if (typeof a !== typeof b) {
      if (a == null || b == null || a === placeholder || b === placeholder) return this.spend(1);
      if (!isPlain(a) || !isPlain(b)) this.objects = true;
      else if (this.kind === "loose" && a == b) this.hit = true;
    }
    keep(this.left, a);
    keep(this.right, b);
    const varies = this.left.size > 1 && this.right.size > 1;
    this.spend((varies ? this.hit : typeof a !== "string" && typeof b !== "string") ? dull : 1);
  }

  /** @param {any} a @param {any} b @param {unknown[]} [ofA] @param {unknown[]} [ofB] */
  order(a, b, ofA, ofB) {
    const { contest } = this;
    // Once there are enough samples, only a new extreme or a tie is of interest.
    if (contest && this.funds < allowance - mostValues && a !== b && typeof a === typeof b && typeof a !== "object") {
      const between = a <= contest.high && b <= contest.high && a >= contest.low && b >= contest.low;
      if (between && (late.length === 0 || !(isLate(a) || isLate(b)))) return;
    }
    if (typeof a !== typeof b) this.parse(a, b);
    const [x, y] = this.sample(a, b);
    const picking = ofA && ofB && !sorting && isPlain(x) && isPlain(y) && compete(this, x, y, ofA, ofB);
    if (!picking) this.contest = undefined;
    this.spend(picking ? 1 : dull);
  }

  /** @param {any} a @param {any} b */
  subtract(a, b) {
    this.parse(a, b);
    this.sample(a, b);
    this.spend(typeof a === "string" || typeof b === "string" ? 10 : dull * 4);
  }

  /** Keeps two compared values, with dates as milliseconds. @param {any} a @param {any} b */
  sample(a, b) {
    const pair = [this.measure(a), this.measure(b)];
    firstCompared ??= pair;
    keep(this.left, pair[0]);
    keep(this.right, pair[1]);
    return pair;
  }

  /** @param {any} value */
  measure(value) {
    if (typeof value !== "object" || !(value instanceof NativeDate)) return value;
    this.dates = true;
    return getTime.call(value);
  }

  /** @param {unknown} a @param {unknown} b */
  parse(a, b) {
    if (isNoNumber(a)) keep(this.unparsed, a);
    if (isNoNumber(b)) keep(this.unparsed, b);
  }

  /** @param {unknown} a @param {unknown} b */
  add(a, b) {
    const glued = [a, b].every((value) => typeof value === "number" || isNumberAsText(value));
    if (glued) this.sample(a, b);
    this.spend(dull * 4);
  }

  /** @param {any} holder @param {any} key @param {boolean} found */
  lookUp(holder, key, found) {
    this.hit ||= found;
    keep(this.left, key);
    if (this.holders.size < mostValues) this.holders.add(holder);
    this.spend(this.hit && this.left.size > 1 ? dull : 1);
  }

  /** @param {any} holder @param {any} key */
  member(holder, key) {
    if (holder == null || holder === placeholder || !isPlain(key)) return this.spend(1);
    const named = this.kind === "field";
    if (!named && (typeof holder !== "object" || Array.isArray(holder))) return this.spend(dull * 20);
    const found = key in Object(holder);
    // Reading a member that is not there has no effect, but to note the miss in a reply.
    if (!found) void holder[key];
    this.lookUp(holder, String(key), found);
    if (named) this.spend(found ? allowance : 10);
  }

  /** @param {string} whole @param {string} part @param {boolean} found @param {(text: string) => boolean} inAnyCase */
  search(whole, part, found, inAnyCase) {
    this.kind = "search";
    this.hit ||= found;
    keep(this.left, part);
    this.keepWhole(whole);
    if (!found && !this.otherCase) this.otherCase = inAnyCase(whole);
    this.spend(10);
  }

  /** @param {string} whole @returns {boolean} Whether there was room for it. */
  keepWhole(whole) {
    const room = this.right.size < mostWholes || isLate(whole);
    if (room) keep(this.right, whole);
    return room;
  }

  /** @param {unknown} whole @param {string} part Taken from it by position. */
  cut(whole, part) {
    if (typeof whole !== "string") return this.spend(allowance);
    this.kind = "part";
    if (isLate(whole)) lateValues.add(part);
    if (this.keepWhole(whole)) keep(this.left, part);
    this.spend(dull);
  }

  /** @param {any} self @param {any[]} args @param {any} result */
  method(self, args, result) {
    const name = this.probe.Name ?? "";
    const [first] = args;
    const pattern = self instanceof RegExp ? self : first;
    const text = self instanceof RegExp ? first : self;
    const found = name === "indexOf" ? result >= 0 : name === "get" ? result !== undefined : Boolean(result);
    if (name === "slice" || name === "substring" || name === "substr") {
      this.cut(self, result);
    } else if (name === "find" || self === Math) {
      if (name === "find") foundNothing = result === undefined;
      else if (result !== result) args.forEach((arg) => this.parse(arg, 0));
      notePick(self, first, result);
      this.spend(10);
    } else if (name === "localeCompare" && args.length < 3) {
      this.kind = "collate";
      this.order(self, first);
    } else if (typeof text === "string" && typeof pattern === "string" && name !== "localeCompare") {
      this.search(text, pattern, found, (whole) => Reflect.get("".constructor.prototype, name === "indexOf" ? "includes" : name).call(whole.toLowerCase(), pattern.toLowerCase()));
    } else if (typeof text === "string" && pattern instanceof RegExp) {
      this.search(text, `/${pattern.source}/`, found, (whole) => !pattern.ignoreCase && new RegExp(pattern.source, pattern.flags.replace(/[gy]/g, "") + "i").test(whole));
    } else if (name === "hasOwnProperty") {
      this.kind = "lookup";
      this.member(self, first);
    } else if ((isPlain(first) || isDate(first)) && (Array.isArray(self) || self instanceof Set || self instanceof Map)) {
      this.kind = "element";
      this.dates ||= isDate(first);
      this.lookUp(self, first, found);
    } else {
      this.spend(dull);
    }
  }

  /** @returns {unknown} What the program is to call at this probe. */
  observer() {
    const { Kind, Name = "" } = this.probe;
    switch (Kind) {
      case "equal":
      case "loose":
        return this.equal.bind(this);
      case "order":
      case "subtract":
      case "add":
        return this[Kind].bind(this);
      case "lookup":
        return this.member.bind(this);
      case "field":
        return (/** @type {unknown} */ holder) => this.member(holder, Name);
      case "truth":
        return (/** @type {unknown} */ value) => (value ? typeof value === "string" && keep(this.left, value) : (this.hit = true), this.spend(dull));
      case "prefix":
        return (/** @type {string} */ text) => (Name === "parseInt" && +text % 1 && keep(this.left, text), this.parse(text, 0), this.spend(10));
      case "length":
        return (/** @type {object} */ list) => (noteUse(list, "Counted"), this.spend(dull));
      case "method":
        return (this.key ??= methodKey(Name, this));
    }
    return (/** @type {unknown} */ a, /** @type {unknown} */ b) => (this.parse(a, b), this.spend(10));
  }

  /** The observation, as Go's type has it. */
  report() {
    let holder = "";
    for (const each of this.holders) {
      const collection = this.kind === "element";
      holder ||= typeof each !== "object" ? "value" : Array.isArray(each) ? "list" : "object";
      if (!collection && holder !== "object") continue;
      for (const key of each instanceof Map ? each.keys() : collection ? each : Object.keys(each)) {
        if (this.right.size >= mostValues) break;
        this.objects ||= typeof key === "object" && key !== null;
        keep(this.right, key);
      }
    }
    const { hit: Hit, objects: Objects, dates: Dates, otherCase: OtherCase } = this;
    return { ...this.probe, Kind: this.kind, Left: [...this.left], Right: [...this.right], Unparsed: [...this.unparsed], Holder: holder, Hit, Objects, Dates, OtherCase };
  }
}

/**
 * Gives every value a method that calls the one of that name, and shows the call to watch.
 * @param {string} name
 * @param {Watch} watch
 */
function methodKey(name, watch) {
  const key = Symbol();
  /** @this {any} @param {unknown[]} args */
  function value(...args) {
    lastMatch = undefined;
    const result = Reflect.apply(this[name], this, args);
    if (watch.sift) watch.sift(this, args[0], args, result);
    else if (args[0] !== placeholder) watch.method(this, args, result);
    return result;
  }
  Object.defineProperty(Object.prototype, key, { value });
  return key;
}

/** @param {string} Kind Of something that a built-in observes itself. */
function ownWatch(Kind) {
  const watch = new Watch({ Kind }, -1);
  watches.push(watch);
  return watch;
}

/** Takes the texts that were no dates, the numbers that gave one in 1970, and on the right the texts that were read month first. */
const dateWatch = ownWatch("date");

/** Takes what was sorted with no comparison, and so as text. */
const sortWatch = ownWatch("sort");

/**
 * @param {Probe[]} probes
 * @param {(...observers: unknown[]) => any} watched As syntax.Watch writes it.
 * @returns {() => any} The program.
 */
function startWatching(probes, watched) {
  const own = probes.map((probe, index) => new Watch(probe, index));
  watches.push(...own);
  const [program, replace] = watched(...own.map((watch) => watch.observer()));
  replaceObserver = replace;
  return program;
}

/** @type {[any, string][]} */
const numberTests = [[globalThis, "isNaN"], [globalThis, "isFinite"], [Number, "isNaN"], [Number, "isFinite"], [Number, "isInteger"]];
for (const [holder, name] of numberTests) {
  const test = holder[name];
  install(holder, {
    [name](/** @type {unknown} */ value) {
      const result = test(value);
      if (value !== value || (holder === globalThis && result === (name === "isNaN"))) noticedNaN = true;
      return result;
    },
  });
}

/** What the checks need to know of a program that has ended. */
function trace() {
  host.unwatch();
  // Reading on from here would look like the program's own use of its lists.
  const Lists = listUses.map((use) => ({ ...use }));
  const Observations = watches.filter((watch) => watch.dates || watch.left.size + watch.right.size + watch.unparsed.size > 0).flatMap((watch) => attempt(() => watch.report()));
  const Noticed = noticedNaN;
  return stringify({ Watched: settings.Probes != null, Lists, Observations, Late: late, Noticed, LostArgument: lostArgument, Sorted: sortedItself || contests.size > 0, NotJSON: returned?.notJSON, Rankings: returned?.answered ? finishedRankings() : [] });
}

/**
 * Gives what work gives, or nothing if it meets code of the program's that throws.
 * @template T
 * @param {() => T | undefined} work
 * @returns {T[]}
 */
function attempt(work) {
  try {
    const result = work();
    return result ? [result] : [];
  } catch {
    return [];
  }
}
