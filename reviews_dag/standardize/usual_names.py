"""The names that people usually give to columns, and what a table with such names holds."""

import re
from itertools import product

from reviews_dag.standardize.fields import FieldPath, Fields, key, keys
from reviews_dag.standardize.model import Columns, Source
from reviews_dag.standardize.options import Role


def _combined(first: str, second: str) -> str:
    return " ".join(f"{a}_{b}" for b, a in product(second.split(), first.split()))


_THINGS = (
    "item product business hotel restaurant movie film place venue listing book offering "
    "property shop store app game location"
)
_PEOPLE = "user reviewer customer author member guest client rater profile"
_ITEM_ID = f"{_combined(_THINGS, 'id')} parent_asin asin sku isbn gmap_id iid"
_ITEM_NAME = _combined(_THINGS, "name title")

REVIEW_NAMES: dict[Role, str] = {
    "review_id": "review_id rating_id comment_id",
    "user_id": f"{_combined(_PEOPLE, 'id')} uid {_PEOPLE}",
    "user_name": f"{_combined(_PEOPLE, 'name user_name')} display_name nickname "
    f"{_combined(_PEOPLE, 'email')}",
    "item_id": f"{_ITEM_ID} {_THINGS.removesuffix(' location')}",
    "rating": "rating stars star_rating review_rating review_stars review_score user_rating "
    "reviewer_rating reviewer_score overall overall_rating rating_overall ratings_overall "
    "rating_value score star ratings rate",
    "reviewed_at": "reviewed_at review_date review_time date timestamp time datetime created_at "
    "created date_created published_date published_at date_published published posted_at posted "
    "date_posted date_of_review rated_at rating_date submitted_at submission_time "
    "unix_review_time unix_time unix_timestamp",
    "title": "review_title review_headline review_summary title headline summary subject",
    "text": "text review_text review_body review_content review_comment review body content "
    "comment comments comment_text feedback reviews message",
    # Only what is surely the item's: an address or a phone beside a review may be its author's.
    "name": _ITEM_NAME,
    "category": f"{_combined(_THINGS, 'category')} category categories genres genre cuisine",
    "city": f"{_combined(_THINGS, 'city')} city",
    "address": _combined(_THINGS, "address"),
    "parent_id": "parent_id product_parent",
}

ITEM_NAMES: dict[Role, str] = {
    "item_id": f"item_id id {_ITEM_ID} record_id unique_id _id uuid",
    "name": f"name {_ITEM_NAME} title company company_name",
    "address": "address street_address addr street address1 address_line_1 address_line "
    f"full_address formatted_address {_combined(_THINGS, 'address')} address_street "
    "location_address1",
    "postal_code": "postal_code zip zip_code postcode postal plz address_zip address_zip_code "
    "address_postal_code address_postcode location_zip_code",
    "phone": "phone phone_number telephone telephone_number tel phone_no contact_number",
    "latitude": "latitude lat coordinates_latitude coordinates_lat location_lat geo_lat",
    "longitude": "longitude lon lng long coordinates_longitude coordinates_lng coordinates_lon "
    "location_lng location_lon geo_lng geo_lon",
    "city": "city town locality address_city location_city",
    "region": "state province region address_state address_region location_state",
    "parent_id": "parent_id parent_asin product_parent",
    "category": "category categories genres genre cuisines cuisine",
}

# A portal's own summary of its ratings would leak the test stars into the models.
RATING_SUMMARY = re.compile(
    r"(avg|average|mean|overall|total|user|star|review|aggregate)*"
    r"(ratings?|stars|scores?|reviews?|votes?)(avg|average|mean|value|count|number|total|num)*"
    r"|(n|no|num|number|total|count)(of)?(user)?(ratings?|reviews?|votes)|ranking|rank"
)
# Columns that say nothing about which item a review is of.
ABOUT_THE_REVIEW = re.compile(
    r"unnamed\d+|id|index|no|.*(helpful|useful|votes?|likes|verified|sentiment|label|lang|language"
    r"|date|time|triptype|traveltype|response|reply|country|source|platform)(s|count|purchase)?"
)


def review_columns(fields: Fields, source: Source, has_item: bool = False) -> Columns:
    """For each role the best field, if any. Nested reviews `has_item` without a column."""
    groups = {path[:-1] for path in fields.values()}
    names = dict.fromkeys(source.options.columns, "") | REVIEW_NAMES
    found = {
        role: [path for path in source.find(role, usual, fields) if path not in groups][:1]
        for role, usual in names.items()
    }
    # A bare "name" is the item's only if the author's name has a column of its own.
    if not found["item_id"] and found["user_name"]:
        found["name"] = found["name"] or source.find("name", "name", fields)
    # Beside ratings without text, a bare "title" is that of a film or a book.
    if not (has_item or found["text"] or found["name"]):
        found["name"] = source.find("name", "title", fields)
        found["title"] = [path for path in found["title"] if path not in found["name"]]
    found["item_id"] = found["item_id"] or found["name"]
    if has_item or found["item_id"]:
        found["review_id"] = found["review_id"] or source.find("review_id", "id", fields)
    return found


def holds_ids_or_names(user_column: FieldPath, source: Source) -> bool:
    """Whether a column is called just "user" or the like, and not mapped to user_id."""
    name = key("".join(user_column))
    return name in keys(_PEOPLE) and name != key(source.options.columns.get("user_id", ""))


def lists_items(fields: Fields, source: Source) -> bool:
    """Whether a table is of items. Such a table may still have a rating: the item's average."""
    found = review_columns(fields, source)
    has = {role for role, names in ITEM_NAMES.items() if source.find(role, names, fields)}
    # A list of books has authors, and a list of items may have a count or a list of "reviews".
    users = {key("".join(path)) for path in found["user_id"] + found["user_name"]}
    has_user = bool(users - (set() if found["text"] else keys("author author_name")))
    has_text = any(key(path[0]) != "reviews" for path in found["text"])
    if has_user or "reviewid" in fields or len(fields) < 2 or not has & {"item_id", "name"}:
        return False
    if has_text:
        is_placed = bool(has & {"address", "phone", "latitude"})
        return "name" in has and not found["reviewed_at"] and (is_placed or not found["rating"])
    if found["rating"]:
        return "name" in has and not found["reviewed_at"] and len(fields) > 2
    return "name" in has or not found["text"]


def names_an_author(fields: Fields, source: Source) -> bool:
    found = review_columns(fields, source)
    return bool(found["user_id"] or found["user_name"])


def resembles_reviews(fields: Fields, source: Source) -> bool:
    found = review_columns(fields, source)
    signs = [found["rating"], found["item_id"], found["text"], names_an_author(fields, source)]
    return sum(map(bool, signs)) >= 2
