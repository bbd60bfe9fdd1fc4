"""Lists of customers, which look like lists of items but whose names must not be kept."""

from reviews_dag.standardize.fields import Fields, keys
from reviews_dag.standardize.model import Format, Rank, Source
from reviews_dag.standardize.usual_names import review_columns

_OF_A_PERSON = keys("first_name last_name surname username birthday birth_date date_of_birth")
_OF_AN_ITEM = keys("category categories cuisine latitude lat website price brand")


def is_people_table(fields: Fields, source: Source) -> bool:
    found = review_columns(fields, source)
    if source.items_only or found["item_id"] or found["rating"] or found["text"]:
        return False
    has_email = "email" in fields and not _OF_AN_ITEM & fields.keys()
    return has_email or bool(_OF_A_PERSON & fields.keys())


FORMATS = [Format("Lists of people", portal=None, rank=Rank.SET_ASIDE, accepts=is_people_table)]
