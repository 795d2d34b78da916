package settings

import (
	"log/slog"
	"time"
)

// Values are all of Parley's settings, parsed. To add one, add a field here and
// refresh docs/settings.md. A field's tags are:
//
//	name     the variable that sets it
//	default  the value when it is unset or empty
//	unset    for the reference, what holds then, if that is no fixed value
//	help     for the reference, what it does
//	is       any of "secret", "positive" (0 is refused), "emptiable" (empty is a value)
//	         and "address" (a provider's, which the store cannot keep)
//	kept     its [Kept] kind, if the store can keep it
type Values struct {
	Model     Model     `title:"Models" page:"models.md"`
	Limits    Limits    `title:"Limits on a run" page:"programs.md"`
	Answers   Answers   `title:"Answers" page:"asking.md"`
	Sources   Sources   `title:"Sources" page:"sources.md"`
	SQL       SQL       `title:"PostgreSQL sources" page:"backends.md"`
	Embedding Embedding `title:"Finding operations" page:"routing.md"`
	Store     Store     `title:"Stored state" page:"server.md"`
	Server    Server    `title:"Server" page:"server.md"`
	Watches   Watches   `title:"Watches and history" page:"watches.md"`
	Gateway   Gateway   `title:"Gateway" page:"gateway.md"`
	Commands  Commands  `title:"Commands" page:"commands.md"`
}

// Model says which models there are, and where.
type Model struct {
	BaseURL         Text `name:"LLM_BASE_URL" kept:"provider" keys:"LLM_API_KEY LLM_API_KEYS" help:"the address of any Chat Completions endpoint"`
	Key             Text `name:"LLM_API_KEY" kept:"provider" is:"secret" help:"the key for LLM_BASE_URL"`
	Keys            Text `name:"LLM_API_KEYS" kept:"provider" is:"secret" help:"several keys for LLM_BASE_URL, with commas between them"`
	Pool            Text `name:"LLM_POOL" kept:"provider" is:"secret" help:"a JSON list of endpoints, each with its key and model"`
	OpenAIKey       Text `name:"OPENAI_API_KEY" kept:"provider" is:"secret" help:"the key for OpenAI or Azure OpenAI"`
	OpenAIEndpoint  Text `name:"OPENAI_ENDPOINT" kept:"provider" keys:"OPENAI_API_KEY" help:"the address of an Azure OpenAI resource"`
	OpenAIURL       Text `name:"OPENAI_BASE_URL" kept:"provider" keys:"OPENAI_API_KEY" help:"another address for OpenAI"`
	AnthropicKey    Text `name:"ANTHROPIC_API_KEY" kept:"provider" is:"secret" help:"the key for Anthropic"`
	AnthropicURL    Text `name:"ANTHROPIC_BASE_URL" kept:"provider" keys:"ANTHROPIC_API_KEY" help:"another address for Anthropic"`
	GeminiKey       Text `name:"GEMINI_API_KEY" kept:"provider" is:"secret" help:"the key for Gemini"`
	GeminiURL       Text `name:"GEMINI_BASE_URL" kept:"provider" keys:"GEMINI_API_KEY" help:"another address for Gemini"`
	GoogleGeminiURL Text `name:"GOOGLE_GEMINI_BASE_URL" is:"address" help:"used if GEMINI_BASE_URL is not set"`
	BedrockRegion   Text `name:"BEDROCK_REGION" kept:"provider" help:"the AWS region in which to call Claude through Bedrock"`
	BedrockKey      Text `name:"AWS_BEARER_TOKEN_BEDROCK" kept:"provider" is:"secret" unset:"the machine's AWS credentials" help:"an API key for Bedrock"`
	BedrockURL      Text `name:"BEDROCK_BASE_URL" is:"address" help:"another address for Bedrock"`
	VertexProject   Text `name:"VERTEX_PROJECT" kept:"provider" help:"the Google Cloud project in which to call Gemini or Claude through Vertex AI"`
	VertexLocation  Text `name:"VERTEX_LOCATION" kept:"provider" default:"global" help:"where Vertex AI runs the model"`
	VertexURL       Text `name:"VERTEX_BASE_URL" is:"address" help:"another address for Vertex AI"`
	OpenRouterKey   Text `name:"OPENROUTER_API_KEY" is:"secret" help:"the key for an adhoc-api spec that names a model at OpenRouter"`

	Generator    Text          `name:"GENERATOR_MODEL" kept:"model" unset:"the provider's" help:"the model that writes programs; several, with commas between them, make a pool"`
	OpenAIModel  Text          `name:"OPENAI_MODEL" kept:"model" help:"the model at OpenAI, or the deployment at Azure, if GENERATOR_MODEL is not set"`
	Writer       Text          `name:"SYNTHESIS_MODEL" kept:"model" unset:"the generator" help:"the model that puts data into words"`
	Judge        Text          `name:"JUDGE_MODEL" kept:"model" unset:"the writer's model" help:"the model that checks what the writer says"`
	JudgeEnabled Setting[bool] `name:"JUDGE_ENABLED" unset:"prose is judged, and every answer if JUDGE_MODEL is set" help:"1, like --judge, has every answer judged, by the generator if no judge is named; 0 has nothing judged"`
	Drafters     Text          `name:"DRAFT_MODELS" unset:"the generator" help:"the models that may draft code, best first, each as NAME or NAME=TOKENS"`

	MaxTokens Setting[int] `name:"MAX_RESPONSE_TOKENS" kept:"tuning" unset:"no cap" help:"tokens that one question may read and write; a call that would pass it is not made. 0 is no cap"`
	Pricing   Text         `name:"MODEL_PRICING" kept:"tuning" unset:"built in" help:"JSON that gives each model's price for a million tokens"`
	// The default leaves time for a model that reasons in silence, or reads its prompt on a CPU.
	Timeout Setting[time.Duration] `name:"LLM_TIMEOUT" default:"120" help:"seconds that a model may stay silent; a whole reply may take five times as long"`
	Seed    Setting[int]           `name:"LLM_SEED" help:"a seed to send to Chat Completions endpoints"`
}

// Limits bound one run.
type Limits struct {
	Requests  Setting[int]           `name:"PARLEY_MAX_REQUESTS" default:"1000" is:"positive" help:"requests that a run may make without asking, not counting pages of 100 rows or more. If you set it, it is a hard limit and every page counts. A list may use three more to find its end"`
	Allowed   Setting[int]           `name:"PARLEY_MAX_ALLOWED_REQUESTS" unset:"20000, or none if the limit above is set" is:"positive" help:"requests that a person may allow a run which needs more"`
	Rows      Setting[int]           `name:"PARLEY_MAX_ROWS" default:"2000000" is:"positive" help:"rows in one run"`
	MemoryMB  Setting[int]           `name:"PARLEY_MEMORY_MB" default:"512" is:"positive" help:"megabytes for a program, and as many for a run's responses. A result may take an eighth of this, and long lists four times this on disk"`
	Time      Setting[time.Duration] `name:"PARLEY_PROGRAM_TIMEOUT" default:"10" help:"seconds that a program may run, not counting its waits for calls. It gets this long for each 100,000 rows that it reads, and again for each 2,000 calls"`
	Sandboxes Setting[int]           `name:"PARLEY_SANDBOXES" unset:"4 per processor, at least 16" is:"positive" help:"programs that run or wait for calls at once; the rest queue"`
}

// Answers shape what a run says.
type Answers struct {
	Cutoff    Setting[time.Time] `name:"DATA_CUTOFF_DATE" help:"a date such as 2026-12-31; a program takes the end of that day for the present time"`
	DataNotes Setting[bool]      `name:"DATA_QUALITY_NOTES" default:"1" help:"0 keeps notes on suspect data out of the result"`
	ScopeFile Text               `name:"LOCATION_SCOPE_FILE" help:"not supported: Parley does not limit rows by user, and will not start while this is set"`
}

// Sources say how APIs are reached.
type Sources struct {
	Spec         Text                   `name:"DEFAULT_SPEC" help:"the file or URL of a description, used beside the kept sources"`
	Timeout      Setting[time.Duration] `name:"HTTP_TIMEOUT" default:"30" help:"seconds for one request to an API and its whole reply, or to fetch one file"`
	Share        Setting[Share]         `name:"PARLEY_SHARE" unset:"needed for --api, api add and the page; else prose" help:"what a model may see of the values of a source that does not say: needed, prose or nothing"`
	AllowPrivate Setting[bool]          `name:"PARLEY_ALLOW_PRIVATE" default:"0" help:"1 lifts the rule that keeps sources away from private addresses"`
}

// SQL says which functions of a PostgreSQL source are offered.
type SQL struct {
	DSN       Text                   `name:"SQL_DSN" is:"secret" help:"the connection string of a database, used beside the kept sources"`
	Schema    Text                   `name:"SQL_SCHEMA" default:"gold" help:"the schema whose functions are offered"`
	Prefix    Text                   `name:"SQL_FN_PREFIX" default:"fn_" is:"emptiable" help:"only functions whose names start so are offered; set and empty, all are"`
	Timeout   Setting[time.Duration] `name:"SQL_TIMEOUT" default:"30" help:"seconds that one statement may take"`
	Reference Text                   `name:"SQL_PARAM_DOC_REF" help:"a JSON file that documents arguments"`
}

// Embedding says which model ranks operations by meaning, and where its files are.
type Embedding struct {
	Model       Text          `name:"EMBEDDING_MODEL" default:"sentence-transformers/all-MiniLM-L6-v2" help:"a name on Hugging Face, or a folder. Set and empty, ranking is by words alone, and nothing is downloaded"`
	BaseURL     Text          `name:"EMBEDDING_BASE_URL" help:"an OpenAI-compatible server to use instead; EMBEDDING_MODEL must then name a model there"`
	Key         Text          `name:"EMBEDDING_API_KEY" is:"secret" help:"that server's key. Without it, LLM_API_KEY is used if the address is the same as LLM_BASE_URL"`
	HubEndpoint Text          `name:"HF_ENDPOINT" default:"https://huggingface.co" help:"where models are downloaded from"`
	HubToken    Text          `name:"HF_TOKEN" is:"secret" help:"a token for HF_ENDPOINT"`
	HubOffline  Setting[bool] `name:"HF_HUB_OFFLINE" default:"0" help:"1 forbids downloads"`
	HubCache    Text          `name:"HF_HUB_CACHE" help:"a Hugging Face cache to read from and download to"`
	HubHome     Text          `name:"HF_HOME" help:"a folder that holds such a cache"`
	UserCache   Text          `name:"XDG_CACHE_HOME" help:"if neither HF_HUB_CACHE nor HF_HOME is set, a Hugging Face cache under this folder is read"`
	UserHome    Text          `name:"HOME" help:"likewise, a Hugging Face cache under this folder is read"`
	UserProfile Text          `name:"USERPROFILE" help:"used if HOME is not set, as on Windows"`
}

// Store says where state is kept.
type Store struct {
	Home         Text `name:"PARLEY_HOME" unset:"the user's config and cache folders" help:"the folder for state and caches"`
	URL          Text `name:"PARLEY_DATABASE_URL" unset:"a SQLite file in that folder" is:"secret" help:"a PostgreSQL database to keep state in"`
	SecretKey    Text `name:"PARLEY_SECRET_KEY" unset:"a key file in that folder" is:"secret" help:"the key that encrypts stored secrets; replicas need the same one"`
	NewSecretKey Text `name:"PARLEY_NEW_SECRET_KEY" is:"secret" help:"the key that parley key rotate moves the secrets to; give it to every replica first"`
}

// Server says what a server shows and reports.
type Server struct {
	Panels         Setting[bool]       `name:"DEBUG_PANELS" default:"1" help:"0 keeps operations, arguments and programs out of replies"`
	LogLevel       Setting[slog.Level] `name:"LOG_LEVEL" default:"info" help:"debug, info, warn or error"`
	LogFile        Text                `name:"LOG_FILE" help:"a file to which a server adds its log, and a command a line for each step of its question"`
	LogFormat      Setting[LogFormat]  `name:"LOG_FORMAT" default:"text" help:"text or json"`
	Collector      Text                `name:"OTEL_EXPORTER_OTLP_ENDPOINT" help:"the address of a collector that takes traces as OTLP over HTTP"`
	TracesEndpoint Text                `name:"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT" help:"the whole URL for traces, used in place of that address"`
	TracesDisabled Text                `name:"OTEL_SDK_DISABLED" help:"true turns traces off"`
}

// Watches bound scheduled runs, and what is kept of every run of a saved question.
type Watches struct {
	History   Setting[int]           `name:"PARLEY_HISTORY_RUNS" default:"200" is:"positive" help:"runs that are kept for each person, saved question and set of arguments"`
	PerPerson Setting[int]           `name:"PARLEY_WATCHES_PER_PERSON" default:"50" help:"watches that a person may have; an admin may have 10,000"`
	LeastSpan Setting[time.Duration] `name:"PARLEY_WATCH_LEAST_SPAN" default:"60" help:"the fewest seconds between a watch's runs; for an admin it is 1"`
	AtOnce    Setting[int]           `name:"PARLEY_WATCHES_AT_ONCE" default:"8" is:"positive" help:"watches that one server runs at a time"`
}

// Gateway says who may use the gateway's own routes, and how much its callers may ask.
type Gateway struct {
	Secret      Text           `name:"TYK_GW_SECRET" is:"secret" help:"the secret for the admin API, which exists only when this is set"`
	PluginToken Text           `name:"PARLEY_PLUGIN_TOKEN" is:"secret" help:"the secret shared with the Tyk plugin, whose route exists only when this is set"`
	MaxQuestion Setting[int64] `name:"MAX_REQUEST_SIZE" default:"-1" help:"bytes in one question; -1 leaves only the gateway's own limit"`

	AnonymousBudget Setting[float64] `name:"PARLEY_ANONYMOUS_BUDGET" default:"20" help:"US dollars that callers with no token may together spend on models in a day"`
	AnonymousRate   Setting[int]     `name:"PARLEY_ANONYMOUS_RATE" default:"120" is:"positive" help:"model calls that one address with no token may cause in a minute"`
}

// Commands are read by single commands.
type Commands struct {
	Token  Text `name:"PARLEY_TOKEN" is:"secret" help:"the token with which the terminal chat signs in to a server"`
	Python Text `name:"PARLEY_PYTHON" unset:"python3, else python" help:"the interpreter that runs drafts. It is ignored in a .env file"`
}
