package paging

import (
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
)

// vocabulary is a set of names, as [fold] writes them.
type vocabulary func(name string) bool

// A vocabulary remembers so many answers, for names this long at most: each page
// of a list asks about the same few.
const maxRemembered, maxName = 256, 40

// oneOf matches whole names, and mention matches anywhere in a text.
func oneOf(expr string) vocabulary { return mention(`^(?:` + expr + `)$`) }

func mention(expr string) vocabulary {
	pattern := compiled(expr)
	var answers sync.Map
	var count atomic.Int64
	return func(name string) bool {
		if has, known := answers.Load(name); known {
			return has.(bool)
		}
		has := pattern().MatchString(name)
		if len(name) <= maxName && count.Add(1) <= maxRemembered {
			answers.Store(strings.Clone(name), has)
		}
		return has
	}
}

func compiled(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func (v vocabulary) has(name string) bool { return v(name) }

// fold reduces per_page, perPage, Per-Page and per[page] to one spelling.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r = unicode.ToLower(r); 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, name)
}

const (
	things    = `(?:items?|results?|records?|rows?|entries|elements|hits|objects|resources|documents|docs|matches|data|keys|values)`
	paginated = `(?:page|paging|pagination)`
	pointer   = `(?:page|paging|pagination|cursor|token|link|url|uri|href|offset|marker|key|id|start|index|number|num|no|batch|continuation|position|after|since|skip|max|query|path|` + things + `)`
)

// The names of parameters.
var (
	sizeParam = oneOf(paginated + `?(?:perpage|pagesize|pagelen|pagelength|pagelimit|batchsize|max` + things + `|maxpagesize|maxcount|` +
		`(?:` + things + `|count|num|limit|size)perpage|num` + things + `|` + things + `limit)|` + paginated + `(?:size|limit|count)`)
	limitParam  = oneOf(`(?:sysparm)?limit|top|take`)
	vagueSize   = oneOf(`size|count|max|num|number|n|rows|first|length|per|results`)
	pageParam   = oneOf(paginated + `?(?:current|start)?page(?:number|num|no|nr|index|idx)?`)
	vaguePage   = oneOf(`p|pg|pn`)
	offsetParam = oneOf(`(?:` + paginated + `|sysparm|` + things + `)?(?:offset|skip|skipcount|start(?:index|at|row|position|record|offset)|firstresult)|pagestart`)
	vagueOffset = oneOf(`start|from|index|first`)
	cursorParam = oneOf(`.*(?:cursor|continuation|pagetoken|paginationtoken|pagingtoken|nexttoken|skiptoken|resumptiontoken|scrollid|bookmark|startkey|starttoken|pagekey|paginationkey).*|` +
		paginated + `?(?:next` + pointer + `*|continue|marker|after|searchafter|scroll|position)|pageinfo|pageid`)
	// lastIDParam takes the id of the last row that was read.
	lastIDParam = oneOf(paginated + `?(?:start(?:ing)?after(?:id)?|(?:after|since|last|lastseen)id|idafter|idgt|marker)`)
	backParam   = oneOf(`.*(?:before|prev).*`)

	// keysetParam may take a row's id, and give the rows on one side of it; olderParam gives those before it.
	keysetParam = oneOf(`(?:id)?(?:(?:start(?:ing)?|end(?:ing)?)?(?:before|after)|since|until|(?:older|newer)(?:than)?|gte?|lte?)(?:id)?|(?:max|min|from|start|last|upto)id`)
	// boundParam may take a row's time in the same way.
	boundParam = mention(`time|date|since|until|before|after|^(?:from|to|start|end|oldest|latest)$|older|newer`)
	olderParam = mention(`before|until|older|max|upto|lte?$|lte?id$|less|lower|smaller|below`)

	aboutSize       = mention(`(?:number of|how many|most) (?:\w+ )?` + things + `\b.*\b(?:return|give|fetch|page|repl|respon)|\b(?:page|batch) size|` + things + ` (?:per|on a|in a|on each) page`)
	aboutSkip       = mention(`\b` + things + ` to (?:skip|leave out|pass over)|\boffset of the first`)
	aboutPageNumber = mention(`\bpage (?:number|index)\b|\bwhich page\b|number of the page\b`)
	aboutSide       = mention(`\b(?:before|after|greater|less|above|below|older|newer|higher|lower)\b`)
	statedDefault   = compiled(`\bdefaults?(?: value)?(?: is| to|:|=)? ?(\d+)\b`)

	aboutPaging = mention(`\bpag(?:e|es|ing|inat\w+)\b|batch size|\b(?:results|records|rows|items|entries)\b|to (?:return|skip|fetch|retrieve)|\boffset\b|\bcursor\b`)
	aboutNext   = mention(`\b(?:next|previous) (?:page|response)\b.*\b(?:token|cursor)|\b(?:token|cursor)\b.*\b(?:next page|previous (?:page|response))|\b(?:pag\w+|continuation) (?:token|cursor)`)
	aboutCursor = mention(`cursor|token|opaque`)
	aboutTime   = mention(`\b(?:date|time|timestamp|datetime|epoch|unix|iso ?8601|rfc ?3339|seconds|minutes|hours|days|year|timezone|utc)\b|^\d{4}-\d\d`)
	aboutID     = mention(`\bids?\b|\bidentifier\b`)
	fromZero    = mention(`\b(?:0|zero)[- ](?:based|indexed)|(?:start\w*|begin\w*|count\w*|numbered) (?:at|from|with) (?:0|zero)\b|first page is 0`)
	fromOne     = mention(`\b(?:1|one)[- ](?:based|indexed)|(?:start\w*|begin\w*|count\w*|numbered) (?:at|from|with) (?:1|one)\b|first page is 1`)
	statedMax   = compiled(`(?:\bmax(?:imum)?\b[a-z :=(]{0,24}|up to |at most |between \d+ and |\b1 ?(?:-|to|\.\.) ?)(\d[\d,]*)`)
)

// The names in a reply.
var (
	rowsField = oneOf(things + `|value|content|list|edges|nodes|collection|entry|members?|hydramember|features|elements|entities|payload|response|children`)
	// sideField holds what comes with the rows.
	sideField = oneOf(`included?s?|facets?|aggregations?|errors?|warnings?|fields|columns|schemas?|sort|order|filters?|links?|context|suggestions?|notices?|` + paginated + `s?`)
	// metaField holds facts about the list, or about the reply.
	metaField = oneOf(`.*(?:meta|paging|pagina|cursor).*|pages?|links?|.*info|next.*|total|counts?|continue|continuation|navigation|nav|hydraview|summary`)
	// replyField says nothing of any record.
	replyField  = oneOf(`ok|success|status|statuscode|code|message|msg|object|kind|type|etag|url|href|self|took|version|apiversion|requestid|timestamp|query|q|odata.*|prev.*|first.*|last.*|hasprev.*|from|to|path|empty|.*count|.*total.*|shards|maxscore`)
	excuseField = oneOf(`message|msg|errors?`)
	nameField   = oneOf(`id|uuid|guid|name|title|sha|slug|login|email|number`)
	idField     = oneOf(`id|uuid|guid|gid|sid|oid|sha|key`)

	nextField = oneOf(`(?:odata|hydra|` + paginated + `|links?|cursor)?next` + pointer + `*|` + pointer + `+next|lastevaluatedkey`)
	// tokenField may name the next page, or only the one in hand.
	tokenField = oneOf(`(?:end|last|after|page)?cursor(?:mark)?|after|afterurl|continuation(?:token)?|continue|marker|scrollid|bookmark|(?:` + paginated + `|resumption|skip)(?:token|key)|searchafter`)
	// targetField, inside a "next", says where.
	targetField = oneOf(`href|url|uri|link|token`)
	// syncField is a token for later changes, which does not continue a listing.
	syncField  = mention(`sync|delta|watch|version|revision|etag|snapshot`)
	aboutSync  = mention(`\b(?:changes|changed|sync\w*|watch\w*|waits?|block\w*|poll\w*)\b`)
	startField = mention(`^(?:start|first|current|self)`)
	moreField  = oneOf(`(?:has|is)?(?:more|next)(?:pages?|` + things + `)?(?:available|remaining|exists?|incollection)?|(?:has|are)more\w+|(?:is|was|` + things + `)?truncated|exceededtransferlimit|limit(?:reached|exceeded)`)
	lastField  = oneOf(`(?:is)?last(?:page)?|done|endofstream|endofrecords`)
	// lackingField admits that the server itself left rows out.
	lackingField = oneOf(`(?:is)?(?:incomplete|partial)` + things + `?|incompletesearch|timedout|terminatedearly`)
	// lackingRows does so wherever in the envelope it is.
	lackingRows = oneOf(`(?:is)?(?:incomplete|partial)` + things)
	// partsField names the parts that a server gathers a list from, and lostField those that did not answer.
	partsField = mention(`shards?|partitions?|^(?:nodes|clusters|replicas|backends|regions|segments)$`)
	lostField  = mention(`fail|unreachable|unavailable|missing|timedout`)
	// remarkField holds the server's words about its own reply.
	remarkField  = oneOf(`warnings?|notices?|notes?|messages?|msg|hint`)
	aboutCut     = mention(`truncat|more (?:results|rows|items|records) (?:are )?available|only the first`)
	aboutLacking = mention(`(?:partial|incomplete) (?:results?|response|data)|results? (?:may be|are|is) (?:partial|incomplete)`)
	shareOfRows  = compiled(`(page )?\b(\d+) (?:\w+ )?(?:of|out of) (?:\w+ )?(\d[\d,]*)`)
	aboutMore    = mention(`\b(?:more|further|additional) (?:\w+ )?(?:exist|remain|follow|are available|to fetch)|there are more|(?:was|were|is) (?:truncated|cut)`)

	totalField = oneOf(`total(?:count|size|number|available|found|matched)|total(?:num|numberof)?` + things + `(?:count)?|` + things + `total|` +
		`num(?:ber)?(?:found|matched)|nbhits|odatacount|hydratotalitems|(?:full|all)count|counttotal`)
	// filteredTotal counts the rows that match, beside a total of all that there are.
	filteredTotal = oneOf(`(?:total|` + things + `)filtered(?:count)?|filtered(?:total|count)`)
	vagueTotal    = oneOf(`total|count|` + things + `count|num(?:berof)?` + things + `|found|matched`)
	pagesField    = oneOf(`totalpages?(?:count)?|pages?count|pages|n(?:b|um|umberof)pages|lastpage(?:number)?|pagestotal`)
	leftField     = oneOf(`remaining(?:` + things + `)?(?:count)?|` + things + `(?:remaining|left)`)
	// amountField, in a row, is what a vague total may be the sum of.
	amountField = oneOf(`.*(?:total|amount|price|cost).*|sum|balance|count|quantity|qty`)
	aboutAmount = mention(`\b(?:amount|sum|price|cost|cents|bytes|revenue|balance|unfiltered|regardless)\b|before filter|ignor\w+ (?:the |any )?filter|number of pages`)
	aboutCount  = mention(`number of|how many|count of|matching`)
	aboutTotal  = mention(`total number of|(?:number of|how many) .*\b(?:in all|in total|altogether|all pages)\b`)

	// The ways in which a total is called approximate.
	roughField     = oneOf(`.*(?:estimat|approx).*(?:total|count|hits|results|matches).*|.*(?:total|count|size|hits|results)(?:estimat|approx).*|estimate`)
	aboutRough     = mention(`estimat|approximat|lower bound|at least|\brough`)
	roughTotal     = mention(`\b(?:total|count)\w*\b[^.]{0,40}(?:estimat|approximat|lower bound)|(?:estimated|approximate) (?:total|count)`)
	qualifierField = mention(`relation|accuracy|precision|(?:total|count)(?:type|kind|mode)`)
	exactWord      = mention(`exact|exhaustive|accurate`)
	roughWord      = mention(`estimat|approx|inexact`)
	boundWord      = mention(`^gte?$|lowerbound|atleast|greaterthan|capped`)

	// What the values of a reply may be, when each is tried as a way to the next page.
	onwardField = mention(`next|resum|continu|cursor|bookmark`)
	aboutOnward = mention(`\b(?:next|resum\w+|continu\w+|cursor|token|go on|further|previous (?:page|reply|response|call)|pag(?:e|ing|inat\w+))\b`)
	behindField = mention(`prev|before|parent|default`)
	tallyField  = mention(`total|count$|size$|limit|pages$|perpage|^max|^min|^num`)
	spokenField = oneOf(`.*(?:request|trace|correlation|account|user|owner|org|tenant|project)id|status|code|kind|type|object|took|elapsed.*|duration.*|.*time(?:stamp)?|(?:created|updated|generated)at|to|end`)
	usualHeader = mention(`^(?:content|accept|access|cache|date|link|server|vary|setcookie|connection|transfer|keepalive|strict|frame|xss|ratelimit|retry|age$|via$|expires|lastmodified|cf|amz)|(?:request|trace|correlation)id|auth|csrf|session`)
	isDate      = mention(`^\d{4}-\d\d-\d\d`)
)
