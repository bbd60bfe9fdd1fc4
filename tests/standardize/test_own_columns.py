"""How the columns and values of a user's own table are understood."""


def test_a_mapping_names_what_is_not_understood(read):
    content = "Ref,Kunde,Note,title\nb,Wilma,8,Inn\n"
    assert not read(content).reviews
    columns = {"item_id": "ref", "user_name": "Kunde", "rating": "Note", "name": "title"}
    shard = read(content, columns=columns, rating_scale=(1, 10))
    expected = {"item_id": "b", "rating": 4, "title": None}
    assert expected.items() <= shard.reviews[0].items()
    assert shard.items[0]["name"] == "Inn"


def test_reviews_are_of_one_item_only_if_no_column_could_name_theirs(read):
    content = "rating,text,artikel\n4,Good,b\n"
    assert not read(content).reviews
    assert read(content, item="Inn").reviews[0]["item_id"] == "Inn"


def test_a_name_that_may_be_the_authors_is_not_taken_for_the_items(read):
    assert not read("user_id,name,rating,text\nu,Wilma,4,Good\n").reviews
    shard = read([{"id": "b", "name": "Inn", "comments": [{"author": "Wilma", "text": "Hi"}]}])
    assert "Wilma" not in repr(shard)


def test_a_title_beside_bare_ratings_is_the_items(read):
    shard = read("user_id,title,rating\nu,Heat,4\n")
    assert (shard.reviews[0]["item_id"], shard.reviews[0]["title"]) == ("Heat", None)


def test_a_header_can_be_given(read):
    shard = read("Export\n1,2,4\n3,2,5\n", header=("user_id", "item_id", "rating"))
    assert [(r["user_id"], r["rating"]) for r in shard.reviews] == [("1", 4), ("3", 5)]


def test_a_column_called_user_keeps_ids_and_hashes_names(read):
    shard = read("user,item,rating\nu17,b,4\nWilma,b,4\nA TripAdvisor Member,b,4\n")
    kept, hashed, placeholder = (review["user_id"] for review in shard.reviews)
    assert (kept, len(hashed), placeholder) == ("u17", 16, None)
