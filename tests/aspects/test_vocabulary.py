from collections import Counter

import pytest

from reviews_dag.aspects.categories import ASPECT_CATEGORIES, CONTEXT_CATEGORIES
from reviews_dag.aspects.growth import TermCount, grow_vocabulary
from reviews_dag.aspects.terms import term_key
from reviews_dag.aspects.vocabulary import seed_vocabulary
from reviews_dag.aspects.vocabulary_edits import Edit, apply_edits, read_edits
from reviews_dag.aspects.vocabulary_sheets import suggestion_sheet, vocabulary_sheet
from reviews_dag.domains import DOMAINS
from reviews_dag.errors import UserError
from reviews_dag.spreadsheets import write_csv

RESTAURANTS = seed_vocabulary("restaurants")


@pytest.mark.parametrize("domain", DOMAINS)
def test_seed_vocabularies_are_consistent(domain):
    seed = seed_vocabulary(domain)
    for kind, categories in (("aspect", ASPECT_CATEGORIES), ("context", CONTEXT_CATEGORIES)):
        aspects = seed.of_kind(kind)
        assert {a.category for a in aspects} | {"miscellaneous"} == set(categories[domain])
        assert {a.controlled_by for a in aspects} <= {"user", "management", "both", "neither"}
        names = Counter(term_key(name) for a in aspects for name in (a.name, *a.varieties))
        terms = Counter(term_key(term) for a in aspects for term in a.all_terms)
        assert [key for key, count in (names | terms).items() if count > 1] == []
    assert 40 <= len(seed.of_kind("aspect")) <= 70


@pytest.mark.parametrize(
    ("term", "aspect"),
    [
        ("grilled Salmon", "fish"),
        ("chicken sandwich", "sandwiches"),
        ("burger with fries", "burgers"),
        ("glass of wine", "wine"),
        ("ice cream", "ice cream"),
        ("food quantity", "portions"),
    ],
)
def test_a_phrase_belongs_to_the_aspect_of_its_head(term, aspect):
    assert RESTAURANTS.aspect_of(term).name == aspect


def grown(*counts, most_aspects=70):
    vocabulary = grow_vocabulary("restaurants", [TermCount(*c) for c in counts], 1000, most_aspects)
    return vocabulary, {a.name: a for a in vocabulary.aspects if a.origin == "grown"}


def test_frequent_terms_become_aspects_with_their_categorys_flags():
    vocabulary, new = grown(
        ("chargrilled oysters", "food quality", 4),
        ("oyster", "food quality", 4),
        ("mofongo", "food quality", 30),
        ("chicken sandwich", "food quality", 20),
        ("jukebox", "ambience", 9),
        ("pedal", "ambience", 9),
        ("clams", "food quality", 4),
    )
    assert {name: aspect.controlled_by for name, aspect in new.items()} == {
        "oysters": "both",
        "mofongo": "both",
        "chicken sandwich": "both",
        "jukebox": "management",
        "pedal": "management",
    }
    assert vocabulary.aspect_of("raw oysters").name == "oysters"
    assert vocabulary.aspect_of("clams").name == "seafood"


def test_names_and_vague_words_do_not_become_aspects():
    words = ["place", "pizza place", "served", "birthday", "night manager", "glass of wine"]
    vocabulary, new = grown(("luigis", "service", 50, 45), *((w, "service", 50) for w in words))
    assert not new
    assert "night manager" in vocabulary.aspect_of("manager").terms


def test_only_the_most_mentioned_aspects_stay():
    counts = [("oysters", 50), ("shrimp", 6), ("waiter", 90), ("fish", 8), ("crab", 5)]
    vocabulary, _ = grown(*((term, "food quality", n) for term, n in counts), most_aspects=7)
    general = ["service", "atmosphere", "food", "portions", "prices"]
    assert [a.name for a in vocabulary.of_kind("aspect")] == [*general, "oysters", "seafood"]


def test_the_vocabulary_learns_from_training_rows_only(run_stage):
    reviews = ["Delicious mofongo."] * 5
    reviews += [{"text": "Delicious tostones.", "split": "test"}] * 5
    reviews += [{"text": "Delicious arepas.", "time_split": "test"}] * 5
    stage = run_stage(reviews)
    assert stage.rows("SELECT aspect FROM vocabulary WHERE origin = 'grown'") == [("mofongo",)]
    assert suggestion_sheet(stage.db, 5).num_rows == 0


def test_rare_terms_are_suggested(run_stage):
    stage = run_stage(["Delicious mofongo.", "Delicious mofongo, great soup.", "Tasty arepas."])
    assert suggestion_sheet(stage.db, 5)["term"].to_pylist() == ["mofongo", "arepas"]


def test_edits_add_move_rename_and_remove():
    edited = apply_edits(
        RESTAURANTS,
        [
            Edit("Raw bar", terms=("oysters", "clams")),
            Edit("Music and Noise", keep=False),
            Edit("view", controlled_by="user"),
            Edit("all you can eat", terms=("buffet",)),
        ],
    )
    assert edited.aspect_of("oyster").name == "Raw bar"
    assert edited.aspect_of("shrimp").name == "seafood"
    assert edited.aspect_of("music") is None
    assert edited.aspect_of("view").user_controls
    assert "buffet" not in [aspect.name for aspect in edited.aspects]


def test_a_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one(tmp_path):
    (tmp_path / "a.csv").write_text("aspect,controlled_by,terms\nraw bar,both,oysters; clams\n")
    (tmp_path / "b.csv").write_text(
        'Aspect;Controlled by;TERMS\r\n;;\r\n raw bar ;Both;"Oysters, clams,"\r\n', "utf-8-sig"
    )
    assert read_edits(tmp_path / "a.csv") == read_edits(tmp_path / "b.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("aspect,tems\nx,y\n", "unknown column 'tems'"),
        ("aspect,controlled_by\nfish,chef\n", "'fish' has controlled_by 'chef'"),
        ("aspect,terms\n,cod\n", "names no aspect"),
        ("aspect,terms\nfish,cod\nFish,eel\n", "two rows for 'Fish'"),
        ("aspect,terms\nfish,cod\nmains,cods\n", "under both 'fish' and 'mains'"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (tmp_path / "vocabulary.csv").write_text(content)
    with pytest.raises(UserError, match=message):
        apply_edits(RESTAURANTS, read_edits(tmp_path / "vocabulary.csv"))


def test_an_untouched_export_changes_nothing(run_stage, edits):
    reviews = ["Delicious mofongo and rude staff on Sunday.", "Great truffle fries."] * 5
    before = run_stage(reviews)
    write_csv(vocabulary_sheet(before.db), edits / "vocabulary.csv")
    after = run_stage(reviews)
    for query in ("FROM vocabulary ORDER BY ALL", "FROM mentions ORDER BY ALL"):
        assert after.rows(query) == before.rows(query)


def test_edits_reach_the_mentions_without_extracting_again(run_stage, edits):
    reviews = ["We shared two Piña Coladas. Great soup.", "Nice kombucha. We came after yoga."]
    run_stage(reviews)
    content = (
        "kind,aspect,category,terms\n,tiki,drinks,pina colada; kombucha\n"
        "context,sport,time,yoga\n,soup,starters,\n"
    )
    (edits / "vocabulary.csv").write_text(content)
    stage = run_stage(reviews)
    assert stage.builds["extract_mentions"].figures["Texts extracted in this run"] == 0
    assert stage.rows("SELECT term, aspect, category FROM mentions ORDER BY review_id, start") == [
        ("Piña Coladas", "tiki", "drinks"),
        ("soup", "soup", "starters"),
        ("kombucha", "tiki", "drinks"),
        ("yoga", "sport", "time"),
    ]
    assert (edits / "vocabulary.csv").read_text() == content


def test_aspects_that_are_mostly_implicit_keep_their_place():
    terms = ["room", "bed", "pool", "staff", "view", "bar", "gym", "lobby", "shower", "parking"]
    counts = [TermCount(term, "rooms", 500) for term in [*terms, "breakfast", "towels"]]
    grown = grow_vocabulary("hotels", counts, review_count=1000, most_aspects=10)
    assert {"cleanliness", "prices"} <= {aspect.name for aspect in grown.aspects}


@pytest.mark.parametrize("name", ["Burgers", "burger"])
def test_a_row_may_spell_its_aspects_name_in_another_way(name):
    edited = apply_edits(RESTAURANTS, [Edit(name, terms=("burger", "smash patty"))])
    assert edited.aspect_of("smash patty").name == "burgers"


@pytest.mark.parametrize("terms", [(), ("shrimp", "oysters")])
def test_a_new_row_without_terms_takes_its_name_from_another_row(terms):
    edited = apply_edits(RESTAURANTS, [Edit("seafood", terms=terms), Edit("Oysters")])
    assert [edited.aspect_of(term).name for term in ("oyster", "shrimp")] == ["Oysters", "seafood"]


def test_a_grown_term_with_a_comma_survives_the_users_file(tmp_path):
    vocabulary, _ = grown(("bacon, egg and cheese", "food quality", 30))
    with (tmp_path / "vocabulary.csv").open("w") as file:
        print("kind,aspect,terms", file=file)
        for aspect in vocabulary.aspects:
            print(f'{aspect.kind},"{aspect.name}","{"; ".join(aspect.all_terms)}"', file=file)
    edited = apply_edits(vocabulary, read_edits(tmp_path / "vocabulary.csv"))
    assert edited == apply_edits(vocabulary, [])
    assert term_key("bacon, egg and cheese") in edited.index["aspect"]


def test_added_terms_are_found_however_they_are_spelt(run_stage, edits):
    (edits / "vocabulary.csv").write_text("aspect,terms\nmunich,weißwurst; r&b\n", "utf-8")
    stage = run_stage(["They play R&B.", "We shared the Weißwurst."])
    assert stage.rows("SELECT term FROM mentions WHERE aspect = 'munich' ORDER BY term") == [
        ("R&B",),
        ("Weißwurst",),
    ]
