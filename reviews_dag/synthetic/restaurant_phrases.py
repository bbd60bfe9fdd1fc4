"""The phrasebook of restaurant reviews."""

from reviews_dag.synthetic.phrasebook import Phrasebook, Topic

_PLAIN = (
    "the {term} {was} [|really |pretty |just ]{opinion}",
    "[I|we] [found|thought] the {term} {opinion}",
    "the {term} here {is} {opinion}",
)
_ORDERED = (
    "the {term} {was} [|really |so ]{opinion}",
    "[I had|we shared|my friend ordered|we tried] the {term}, which {was} {opinion}",
    "[their|my] {term} [came out|turned out|arrived] {opinion}",
    "we were served {opinion} {term}",
)
_SUITS = (
    "this place is {opinion} for {term}",
    "it [was|felt|turned out] {opinion} for {term}",
    "[we came here|I booked a table|we stopped in] for {term} and it was {opinion}",
)
_DURING = ("it is {opinion} on a {term}", "eating here on a {term} was {opinion}")


def _dish(name: str, terms: str, praise: str, blame: str, *cuisines: str) -> Topic:
    return Topic(
        name,
        "food quality",
        terms,
        f"delicious|excellent|amazing|{praise}",
        f"disappointing|awful|mediocre|{blame}",
        _ORDERED,
        user_controls=True,
        styles=cuisines,
    )


# fmt: off
_DISHES = (
    _dish("cocktails", "cocktails|margaritas|martini", "refreshing", "watery|weak"),
    _dish("wine", "wine|house wine|red wine", "lovely", "sour", "Italian", "French", "Seafood"),
    _dish("soup", "soup|chowder|broth", "rich|comforting", "lukewarm|bland",
          "Thai", "French", "Seafood", "Japanese"),
    _dish("salad", "salad|house salad", "fresh|crisp", "wilted|soggy"),
    _dish("bread", "bread|garlic bread|focaccia", "warm|fresh", "stale|dry", "Italian", "French"),
    _dish("pizza", "pizza|margherita pizza", "crispy|perfect", "soggy|burnt", "Italian"),
    _dish("pasta", "pasta|lasagna|gnocchi|ravioli", "fresh|superb", "mushy|bland", "Italian"),
    _dish("sushi", "sushi|sashimi|nigiri", "fresh|outstanding", "stale|tasteless", "Japanese"),
    _dish("noodles", "noodles|fried noodles", "flavorful", "greasy|mushy", "Thai", "Japanese"),
    _dish("curry", "curry|green curry|red curry", "fragrant|flavorful", "watery|bland", "Thai"),
    _dish("tacos", "tacos|pork tacos", "tasty|fresh", "greasy|dry", "Mexican"),
    _dish("burrito", "burrito|bean burrito", "tasty|satisfying", "soggy|bland", "Mexican"),
    _dish("burger", "burger|cheeseburger", "juicy|perfect", "dry|overcooked", "American"),
    _dish("fries", "fries|french fries", "crispy", "soggy|cold", "American", "French", "Seafood"),
    _dish("steak", "steak|ribeye|sirloin", "tender|juicy", "tough|overcooked",
          "American", "French", "Mexican"),
    _dish("chicken", "chicken|fried chicken|roast chicken", "tender|juicy", "dry|rubbery",
          "American", "Thai", "Mexican"),
    _dish("fish", "salmon|cod|tuna|halibut", "fresh|delicate", "dry|overcooked",
          "Seafood", "Japanese", "French"),
    _dish("shellfish", "oysters|shrimp|scallops|mussels", "fresh|superb", "rubbery|gritty",
          "Seafood", "Thai"),
    _dish("dessert", "dessert|cheesecake|chocolate cake|ice cream", "heavenly", "stale|bland"),
    _dish("coffee", "coffee|espresso", "smooth", "bitter|burnt", "Italian", "French", "American"),
)
_HOUSE = (
    Topic("portions", "food quantity", "portions|servings|portion size",
          "generous|huge|ample", "tiny|skimpy|stingy", _PLAIN),
    Topic("service", "service", "service|table service", "attentive|prompt|excellent|great",
          "slow|careless|terrible|sloppy", _PLAIN, talk=2.0),
    Topic("staff", "service", "staff|waiter|waitress|host|server",
          "friendly|helpful|welcoming|charming", "rude|unfriendly|dismissive", _PLAIN, talk=1.5),
    Topic("atmosphere", "ambience", "atmosphere|ambience|vibe", "cozy|relaxed|lovely|pleasant",
          "noisy|gloomy|chaotic|unpleasant", _PLAIN, talk=1.5),
    Topic("decor", "ambience", "decor|interior", "beautiful|elegant|tasteful",
          "shabby|tacky|drab", _PLAIN, talk=0.6),
    Topic("price", "price", "prices|bill|price", "reasonable|fair|affordable",
          "outrageous|steep|excessive", _PLAIN, talk=1.3),
)
_CONTEXTS = (
    Topic("company", "social", "a date|a birthday|a family dinner|a business lunch|kids|a group",
          "perfect|great|ideal", "terrible|awkward|bad", _SUITS),
    Topic("meal time", "time", "lunch|brunch|a late dinner|happy hour",
          "perfect|great|wonderful", "terrible|stressful|bad", _SUITS),
    Topic("weather", "weather", "rainy day|summer evening|cold night|sunny afternoon",
          "lovely|wonderful", "miserable|unpleasant", _DURING, talk=0.4),
    Topic("surroundings", "location", "location|neighborhood", "convenient|great|lovely",
          "inconvenient|dreary|awful", _PLAIN, talk=0.6),
)
# fmt: on

RESTAURANTS = Phrasebook(
    styles=("Italian", "Japanese", "Mexican", "Thai", "American", "French", "Seafood"),
    aspects=_DISHES + _HOUSE,
    contexts=_CONTEXTS,
    openings=(
        "[my sister|a coworker|our neighbor|an old friend] [told us about|suggested|picked] "
        "this restaurant[| a while ago| last month]",
        "[we|I] had been meaning to eat here [for months|since it opened|for about a year]",
        "this was [my|our] [first|second|third] [visit|meal here|time here][| this year]",
        "[we|I] [walked|drove|came] over [after work|after a movie|on the way home|from the hotel]",
        "I [pass|walk by|drive past] this restaurant [every day|all the time] and finally went in",
    ),
    asides=(
        "we [sat|were put] [by the window|near the back|upstairs|next to the door]",
        "there were [two|three|four|five|six] of us, and we [shared everything|each chose our own]",
        "they [take cards|open on Mondays|also deliver], in case [you wonder|that matters to you]",
        "we stayed [for about an hour|almost two hours|until they closed] and [talked|caught up]",
        "it was about half full when we [arrived|left|sat down] at [six|seven|eight|noon]",
        "[I|we] [took|brought] the rest home [and had it the next day|for the dog]",
        "it is [around the corner|down the side street|set back a little], so look for the sign",
        "[we|I] had looked it up [on the way over|the day before] and still took [ten minutes|"
        "a while] to decide",
        "this used to be a [bookshop|laundromat|bank] when I [lived|worked|went to school] on the "
        "same street",
        "the people next to us [seemed to be|said they were] [regulars|from out of town|teachers] "
        "and had been here before",
    ),
    verdicts={
        1: ("[I|we] will never [come back|eat here again]", "[stay away|save your money]"),
        2: ("I [doubt|don't think] we will [return|be back]", "[I|we] expected [more|better]"),
        3: ("it is [okay|fine] if you are [nearby|in the area]", "I might give it another try"),
        4: ("[I|we] would [happily|gladly] [come back|eat here again]", "it is worth a visit"),
        5: ("I can't wait to [go back|return]", "[I|we] [loved it|highly recommend it]"),
    },
    titles={
        1: "Never again|A wasted evening|Avoid",
        2: "Not for us|Expected more|A letdown",
        3: "Hit and miss|Just okay|Mixed feelings",
        4: "A good meal|Worth a visit|Solid choice",
        5: "A new favorite|Wonderful|Do not miss it",
    },
)
