"""The phrasebook of laptop reviews."""

from reviews_dag.synthetic.phrasebook import Phrasebook, Topic

_PLAIN = (
    "the {term} {is} [|really |pretty |surprisingly ]{opinion}",
    "I [find|found] the {term} {opinion}",
    "the {term} on this [laptop|machine|model] {is} {opinion}",
    "[after a few weeks|compared to my old one] the {term} {is} {opinion}",
)
_SUITS = (
    "[it|this laptop|this machine] is {opinion} for {term}",
    "I [bought it|mostly use it] for {term} and it has been {opinion}",
)
_WITH = ("it [has been|is] {opinion} with {term}", "[using|running] it with {term} is {opinion}")


def _part(name: str, category: str, terms: str, praise: str, blame: str, talk: float) -> Topic:
    return Topic(
        name,
        category,
        terms,
        f"great|excellent|{praise}",
        f"terrible|disappointing|{blame}",
        _PLAIN,
        user_controls=category not in ("price", "support"),
        talk=talk,
    )


# fmt: off
_ASPECTS = (
    _part("battery", "battery", "battery|battery life", "impressive|reliable", "weak|poor", 2.0),
    _part("charger", "battery", "charger|power adapter", "handy|sturdy", "flimsy|bulky", 0.5),
    _part("speed", "performance", "performance|processor|boot time", "fast|snappy",
          "slow|sluggish", 2.0),
    _part("graphics", "performance", "graphics|graphics card", "smooth|powerful", "choppy", 0.8),
    _part("storage", "performance", "storage|hard drive|SSD", "fast|ample", "slow|limited", 0.7),
    _part("cooling", "performance", "fan|cooling|fans", "quiet|effective", "loud|noisy", 0.8),
    _part("screen", "screen/design", "screen|display", "bright|sharp|gorgeous", "dim|grainy", 2.0),
    _part("keyboard", "screen/design", "keyboard|keys", "comfortable", "mushy|cramped", 1.5),
    _part("touchpad", "screen/design", "touchpad|trackpad", "precise", "jumpy|erratic", 1.0),
    _part("build", "screen/design", "build quality|case|hinges", "solid|sturdy", "flimsy", 1.2),
    _part("speakers", "miscellaneous", "speakers|sound", "clear|rich", "tinny|muffled", 0.8),
    _part("webcam", "miscellaneous", "webcam|camera", "sharp|clear", "grainy|blurry", 0.5),
    _part("price", "price", "price|cost", "reasonable|fair", "steep|excessive", 1.5),
    _part("support", "support", "customer service|tech support|warranty service",
          "helpful|prompt", "useless|slow", 0.7),
)
_CONTEXTS = (
    Topic("use", "intended use", "school|gaming|work|travel|video editing|programming",
          "perfect|great|ideal", "useless|frustrating|bad", _SUITS, talk=2.0),
    Topic("system", "operating system", "Windows|Linux|Ubuntu", "flawless|great",
          "unstable|frustrating", _WITH, talk=0.7),
    Topic("programs", "software", "Photoshop|Excel|Chrome|Zoom", "smooth|great",
          "sluggish|painful", _WITH, talk=0.7),
    Topic("connections", "connectivity", "Bluetooth|wifi|HDMI", "reliable|flawless",
          "unreliable|flaky", _WITH, talk=0.5),
)
# fmt: on

LAPTOPS = Phrasebook(
    styles=("Ultrabooks", "Gaming Laptops", "Business Laptops", "2 in 1 Laptops"),
    aspects=_ASPECTS,
    contexts=_CONTEXTS,
    openings=(
        "I [bought|ordered|got] this laptop [a month ago|in the spring|last year|two weeks ago]",
        "this laptop replaces [a desktop|a tablet|a notebook] that I had for [four|six|ten] years",
        "I compared [three|five|a dozen] laptops before [choosing|ordering|settling on] this one",
        "[we|I] got this computer for [my son|my daughter|my mother|the office]",
    ),
    asides=(
        "it arrived [on a Monday|after three days|the next day], and I set it up [then|later]",
        "I use it [every day|a few hours a day|on weekends], [mostly|usually] [at home|at a desk]",
        "I chose the [silver|black|gray] one[| because it was in stock]",
        "moving my files over took [an hour|an afternoon|one evening]",
        "I will update this review [in a few months|if anything changes]",
    ),
    verdicts={
        1: ("I [returned it|sent it back|want a refund]", "do not buy this [laptop|computer]"),
        2: ("I [would not|wouldn't] buy it again", "I [regret it|expected better]"),
        3: ("it [does the job|will do for now]", "it is [okay|average], nothing more"),
        4: ("I am [happy|pleased] with it[| overall| so far]", "I would buy it again"),
        5: ("I [love|highly recommend] this [laptop|computer]", "it is the best I have owned"),
    },
    titles={
        1: "Returned it|One Star|Do not buy",
        2: "Not worth it|Two Stars|Expected better",
        3: "Does the job|Three Stars|Some good, some bad",
        4: "Good laptop|Four Stars|Happy so far",
        5: "Love it|Five Stars|Just what I needed",
    },
)
