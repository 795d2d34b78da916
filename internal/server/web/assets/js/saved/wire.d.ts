// The parts of the agent API that serve saved questions and watches.

interface SavedParam { name: string; type: "text" | "number" | "boolean" | "date" | "time"; list?: boolean; default: unknown; choices?: string[]; closed?: boolean }

interface SavedQuestion {
  name: string; owner: string; ownerName?: string; ref: string; question?: string; program?: string; params: SavedParam[] | null; sources: string[] | null;
  writes?: boolean; approval?: boolean; looked?: string[]; shared: boolean; version: string; updated: string;
  fixed?: string[]; stale?: string[]; changed?: boolean; accepted?: string;
}
interface SavedReply { question: SavedQuestion; result?: Result }
interface Replanned { proposed: SavedQuestion; before?: Result; result?: Result; differences?: string[] }

interface SavedPoint { at: string; outcome: Outcome; answer: string; value?: number; watch?: string }
interface SavedSeries { name: string; args: Args | null; result: Result; runs: SavedPoint[] }

interface Watch {
  id: string; name: string; args: Args | null; every?: string; cron?: string; timeZone?: string; when: string; webhook: string; format: "json" | "slack";
  state: "new" | "clear" | "holds" | "broken"; problem?: string; lastRunAt?: string; nextRunAt: string;
  undelivered: number; deliveryProblem?: string; lastAlertAt?: string;
}
interface Watches { watches: Watch[]; limit: number; leastSeconds: number; anyHost: boolean; hosts: string[] | null }

interface Result {
  saved?: {ref: string; name: string; owner: string; version: string; args: Args | null; replan?: boolean; doubted?: boolean};
}

interface TurnOptions {
  /** The page's own: the saved question to run, in place of asking. */
  saved?: {name: string; args: Args; version: string};
}

interface Gets {
  questions: {questions: SavedQuestion[]};
  "questions/show": SavedReply;
  "saved-history": {series: SavedSeries[]};
  watches: Watches;
}

interface Posts {
  questions: SavedReply;
  "questions/replan": Replanned;
  watches: {watch: Watch; replaced: boolean};
}
