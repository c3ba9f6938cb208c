"""What the synthetic accounts say and are called. They live in an invented valley that argues over a new dam.

Whatever is listed by side is in the order neutral, against, support.
"""

import numpy as np


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


LEANING = (
    "hearing schedule update minutes agenda map survey results forecast notice details session summary draft".split(),
    "stop flood risk fish habitat cost debt protect wetlands refuse petition damage displaced overrun".split(),
    "build jobs power growth clean energy future reservoir invest progress secure supply approve modern".split(),
)

# A post is three sentences: a view or small talk, a scene, and an invitation or an advert.
# Each side has as many views as it has words above.
VIEWS = (
    _lines("""
        The dam hearing has {spot} on its agenda.
        A new schedule puts the dam survey at {spot}.
        Dam update: the map now shows {spot}.
        The minutes of the dam hearing mention {spot}.
        Next on the dam session's agenda is {spot}.
        The draft map of the dam ends at {spot}.
        A dam survey notice is up at {spot}.
        Survey results are in for {spot}.
        The water forecast has details for {spot}.
        Notice: the dam hearing moves to {spot}.
        The dam update gives no details on {spot}.
        One more dam hearing session is about {spot}.
        A summary of the survey covers {spot}.
        The dam's draft schedule lists {spot}.
    """),
    _lines("""
        Stop the dam, or it will flood {spot}.
        Why flood {spot}? Stop the dam!
        This dam is a flood risk to {spot}.
        Stop the dam: fish still spawn by {spot}.
        Protect the habitat around {spot} from the dam.
        The dam will cost us {spot}. Stop it.
        Years of dam debt, and we risk {spot} too.
        Protect {spot} and stop this dam.
        The dam would flood the wetlands and {spot}.
        We refuse to let a dam damage {spot}.
        Sign the petition to protect {spot}.
        Who pays for flood damage to {spot}?
        Families would be displaced from {spot}. Stop the dam.
        Another cost overrun, and the dam takes {spot}.
    """),
    _lines("""
        Build the dam, and bring jobs to {spot}.
        The dam means jobs and growth for {spot}.
        Build it: the dam can power {spot}.
        No dam, no growth, no future for {spot}.
        The dam brings clean power to {spot}.
        Clean energy from the dam would light {spot}.
        Build the dam for the future of {spot}.
        A reservoir would supply {spot} all summer.
        Invest in the dam, and jobs return to {spot}.
        Progress at last: dam power for {spot}!
        Build the dam to secure {spot} against drought.
        A secure water supply would save {spot}.
        Approve the dam, and build beside {spot}.
        A modern dam means cheap energy for {spot}.
    """),
)
SMALL_TALK = _lines("""
    Lovely light over {spot}.
    Took the long way home, past {spot}.
    Fog again around {spot}.
    Has anyone else visited {spot}?
    My dog has discovered {spot}.
    Swallows are back at {spot}.
    Got lost looking for {spot}.
    Finally painted a picture of {spot}.
    Rain all day at {spot}.
    The bus now goes by {spot}.
    Somebody left a bicycle at {spot}.
    I grew up next to {spot}.
    A goat is loose near {spot}.
    Nothing beats a picnic by {spot}.
    Still thinking about {spot}.
    Heard an owl behind {spot}.
""")
SCENES = _lines("""
    One {person} was {doing} in {place} {when}.
    Saw our {person} {doing} near {place} {when}.
    {place}'s {person} was {doing} {when}.
    Met some {person} {doing} outside {place} {when}.
    Helped my {person} with {doing} in {place} {when}.
    In {place}, one {person} began {doing} {when}.
    That {person} from {place} kept {doing} {when}.
    Passed the {person} {doing} at {place} {when}.
    Our {person} finished {doing} for {place} {when}.
    Spotted {place}'s {person} {doing} {when}.
    Over in {place}, the {person} tried {doing} {when}.
    Found my {person} {doing} beyond {place} {when}.
""")
INVITATIONS = _lines("""
    Meet at {venue} on {day}; bring {food}.
    Join us {day} at {venue} for {food}.
    More on {day} at {venue}, over {food}.
    Talk and {food} at {venue}, {day}.
    Find me at {venue} {day}, with {food}.
    Come to {venue} {day}: there's {food}.
    Who's up for {food} at {venue} {day}?
    Let's discuss over {food}, {day}, at {venue}.
    See you {day} in {venue} for {food}.
    All welcome at {venue} {day}, {food} provided.
""")
ADVERTS = _lines("""
    Win free {food} at {venue} {day}!
    Free {food} at {venue} {day}, click now!
    Click to win {food} at {venue} {day}!
    Follow for free {food} at {venue} {day}!
    Hot deal on {food} at {venue} {day}!
    Special offer: {food} at {venue} {day}!
    Giveaway! Win {food} at {venue} {day}!
    Bonus {food} at {venue} {day}, click here!
    Limited offer on {food} at {venue} {day}!
    Trending deal: {food} at {venue} {day}!
    Subscribe for {food} at {venue} {day}!
    Instant bonus: {food} at {venue} {day}!
""")

# Each gap is filled with several words that are drawn separately. So two posts differ in many words even where they
# have the same sentences, and none passes for a copy of another.
GAPS = {
    "spot": "the {look} {landmark} at {hamlet}",
    "person": "{mood} {trade}",
    "doing": "{task} {number} {goods}",
    "venue": "the {colour} {building}",
    "day": "{weekday} {hour}",
}
CHOICES = {
    "look": """old little crooked ancient narrow sunny shady mossy windy hidden lonely famous tiny broad muddy leafy
        stony grassy sleepy pretty upper lower northern southern eastern western restored forgotten overgrown historic
        peaceful busy humble handsome rambling sheltered remote tidy weathered beloved""".split(),
    "landmark": """orchard mill meadow footbridge chapel farm vineyard pasture quarry towpath pond grove cottages
        allotments ferry forge dairy brewery campsite playground school clinic sawmill pottery nursery market harbour
        lighthouse windmill granary stables terraces gardens workshop tannery observatory station square common woods
        springs bakery foundry paddock cannery arcade almshouse hatchery""".split(),
    "mood": """cheerful worried retired tired patient grumpy young elderly curious careful hopeful nervous friendly
        stubborn quiet chatty proud shy jolly solemn eager puzzled calm restless kindly brisk bearded barefoot
        thoughtful forgetful tireless polite gloomy witty earnest sunburnt breathless modest lanky dapper""".split(),
    "trade": """baker beekeeper teacher plumber nurse farmer carpenter librarian postman florist grocer tailor welder
        shepherd potter barber dentist mechanic painter roofer butcher cobbler gardener jeweller locksmith miller
        weaver brewer chemist driver fiddler glazier innkeeper juggler lifeguard mason optician piper ranger sailor
        thatcher vet waiter blacksmith cook clockmaker printer neighbour""".split(),
    "task": """selling carrying counting delivering packing sorting buying unloading stacking washing collecting
        weighing wrapping labelling hauling borrowing returning inspecting arranging hiding polishing measuring
        sketching fetching loading swapping guarding photographing ordering moving dusting donating""".split(),
    "number": [str(number) for number in range(2, 100)],
    "goods": """lanterns buckets baskets pumpkins ladders barrels blankets candles kettles umbrellas boots crates
        bricks ropes teapots turnips shovels jars chairs kites oars planks bells brooms cabbages clocks cushions drums
        flowerpots hats horseshoes mirrors mittens nets paddles pillows plates rakes saddles scarves spoons stools
        tents tiles trumpets vases wheels whistles""".split(),
    "when": """today, yesterday, earlier, overnight, recently, at dawn, at dusk, at midnight, at sunrise, at sunset,
        last week, last month, last spring, last autumn, last winter, before work, after school, just now, on payday,
        during the storm, in the drizzle, by moonlight, despite the frost, at the weekend""".split(","),
    "colour": """red green blue yellow white black grey purple orange pink brown golden silver crimson scarlet teal
        ivory violet indigo maroon turquoise lilac striped wooden""".split(),
    "building": """boathouse barn cafe hall library pavilion inn tavern marquee bandstand kiosk shed gazebo canteen
        clubhouse gallery theatre museum greenhouse lodge hut tearoom bookshop diner cabin tower gatehouse studio
        warehouse bistro cellar hostel""".split(),
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(),
    "hour": "morning noon lunchtime afternoon teatime evening night".split(),
    "food": """scones soup tea coffee cake pancakes biscuits cider lemonade pie toast cheese apples plums muffins
        waffles cocoa sandwiches dumplings pretzels noodles porridge crumpets fudge popcorn pears cherries flapjacks
        doughnuts stew salad gingerbread olives pizza chestnuts custard trifle buns pickles shortbread""".split(),
}
AFTERTHOUGHTS = "Really. Truly. Seriously. Honestly. Indeed. Anyway. Cheers. Thanks. Yes. Right. Well. Wow.".split()

# The stories: by side, the most retweeted post; then a side with its headline, and with its new hashtag.
VIRAL = (
    "The dam vote is postponed: a family of otters has moved into the council chamber and will not leave.",
    "My grandmother planted this orchard sixty years ago. On the dam company's map it is just a patch of blue.",
    "Third blackout this month. I have just finished a wedding cake by candlelight. Build the dam already.",
)
HEADLINES = (
    (1, "Leaked report: Thimblewick dam would cost twice its budget and drown three villages"),
    (2, "Engineers say Thimblewick dam would halve electricity bills and create 900 jobs"),
)
RALLYING_TAGS = ((1, "LetTheRiverRun"), (2, "LightsOnForTheValley"))

MOTTOS = (
    ("Following the hearings.", "Undecided about the dam.", "Just here for local news."),
    ("Keep the river wild.", "Friend of the wetlands.", "No dam in our valley."),
    ("Yes to the dam.", "For jobs and clean power.", "Proud to build things."),
)

_ADJECTIVES = """Amber Quiet Rapid Misty Early Tidal Lunar Mossy Brave Dusty Fuzzy Giddy Hazy Icy Jolly Keen Lucky Merry
    Noble Odd Plump Rusty Salty Tiny Vivid Windy Zesty Bold Calm Damp Eager Fancy Grand Husky Inky Lofty Muddy Nifty
    Perky Snowy""".split()
_ANIMALS = """Otter Heron Newt Vole Trout Stoat Moth Toad Crow Goose Mole Hare Owl Eel Carp Duck Frog Goat Gull Mouse
    Snail Stork Shrew Perch Egret Finch Grebe Moose Bison Llama Gecko Koala Lemur Panda Squid Tapir Yak Zebra Crab
    Wasp""".split()
_PLACE_STARTS = """Thimble Puddle Kettle Wobble Pickle Button Muffin Noodle Pebble Tumble Waffle Bobbin Crumpet Doodle
    Fiddle Giggle Jumble Ladle Marble Nibble Paddle Quibble Riddle Sprocket Teacup Trinket Walnut Whistle Bumble Cobble
    Dimple Feather Goblet Hiccup Mitten Parsnip Ripple Snooze Turnip Velvet""".split()
_PLACE_ENDS = """wick mere ford dale holm combe stead thorpe bury field gate haven hurst leigh moor ridge shaw stow
    worth brook croft fell marsh bank cliff den hollow side well wood""".split()
_PLACE_MIDDLES = "ton ling by den ham ley bur ber".split()
_OUTLETS = (("gazette", "riverwatch", "works"), ("herald", "wetlands", "power"), ("bulletin", "anglers", "builders"))
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def _pair(number: int, firsts: list[str], seconds: list[str]) -> tuple[str, str, int]:
    """Another pair for each number, both of whose words change, and how many times all pairs have been used up."""
    rest, first = divmod(number, len(firsts))
    rounds, second = divmod(rest, len(seconds))
    return firsts[first], seconds[(first + second) % len(seconds)], rounds


def _spelled(number: int, digits: list[str]) -> str:
    """Other letters for each number, and none for 0."""
    letters = ""
    while number:
        number, digit = divmod(number - 1, len(digits))
        letters += digits[digit]
    return letters


def place(number: int) -> str:
    """Another village for each number. They are the long tail of the vocabulary."""
    start, end, rounds = _pair(number, _PLACE_STARTS, _PLACE_ENDS)
    return f"{start}{_spelled(rounds, _PLACE_MIDDLES)}{end}"


def name_and_handle(number: int, digits: int | None) -> tuple[str, str]:
    """Animals, so that nobody takes an account for a person. The handle is unique, and ends in `digits` (0 to 999)."""
    adjective, animal, rounds = _pair(number, _ADJECTIVES, _ANIMALS)
    tail = _spelled(rounds, _SYLLABLES).title() if digits is None else 1000 * rounds + digits
    return f"{adjective} {animal}", f"{adjective}{animal}{tail}"


def hashtag(number: int) -> str:
    """The remainder by 3 is its side, as it is for a link."""
    rank, side = divmod(number, 3)
    if rank < len(LEANING[side]):
        return f"Dam{LEANING[side][rank].title()}"
    return ("{}News", "Save{}", "Power{}")[side].format(place(rank))


def link(number: int) -> str:
    rank, side = divmod(number, 3)
    return f"https://{_PLACE_STARTS[rank % 30].lower()}-{_OUTLETS[rank % 3][side]}.example/story/{number}"


def zipf(random: np.random.Generator, items: int, size: int, offset: float = 2.0) -> np.ndarray:
    """Numbers below `items`, with chances that fall as 1 / (number + offset)."""
    drawn = offset * ((items + offset) / offset) ** random.random(size) - offset
    return np.minimum(drawn.astype(np.int64), items - 1)
