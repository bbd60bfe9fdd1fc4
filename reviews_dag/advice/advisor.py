"""Answers questions from a fitted recommender and the tables that explain it."""

from collections import defaultdict
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from reviews_dag.advice.answers import (
    AspectAdvice,
    AspectScore,
    GuestAdvice,
    ManagerAdvice,
    Quote,
    Recommendation,
    Recommendations,
    Standing,
)
from reviews_dag.advice.aspect_choice import Audience, Picks, read_chooser
from reviews_dag.advice.item_filter import ItemFilter, plain
from reviews_dag.errors import UserError
from reviews_dag.hashing import user_id_from_name
from reviews_dag.shared_tables import PRIMARY
from reviews_dag.train.arrays import Integers
from reviews_dag.train.frames import as_table
from reviews_dag.train.options import ModelName
from reviews_dag.train.ratings import as_ids
from reviews_dag.train.recommender import LIST_LENGTH, Recommender
from reviews_dag.train.settings import MODEL_NAMES

_ASPECTS_LISTED = 5
Quotes = dict[tuple[str, str, str], list[Quote]]


@dataclass(frozen=True)
class Advisor:
    """`model` names one of the rating models; by default it is the one that is served."""

    recommender: Recommender
    db: DuckDBPyConnection

    def predict(self, pairs: Any, model: str | None = None) -> pa.Table:
        """`rating` and `p_like` for each row of a table with `user_id` and `item_id`, in order."""
        table, index = as_table(pairs), self.recommender.index
        if not {"user_id", "item_id"} <= set(table.column_names):
            found = ", ".join(table.column_names) or "none"
            raise UserError(f"Pairs need the columns user_id and item_id; these have {found}.")
        ids = {name: table[name] for name in ("user_id", "item_id")}
        users, items = self.user_numbers(ids["user_id"]), index.items(ids["item_id"])
        prediction = self.recommender.model(self._model(model)).predict(users, items)
        return pa.table(ids | prediction._asdict())

    def recommend(
        self,
        user: str,
        count: int = LIST_LENGTH,
        *,
        city: str | None = None,
        category: str | None = None,
        near: tuple[float, float] | None = None,
        within_km: float | None = None,
        anywhere: bool = False,
        model: str | None = None,
    ) -> Recommendations:
        """The best items that the user has not rated. `city`, `near` (a latitude and a longitude)
        and `anywhere` each lift the limit to the user's own areas."""
        if count < 1:
            raise UserError(f"A list needs a length of 1 or more, not {count}.")
        recommender, index, name = self.recommender, self.recommender.index, self._model(model)
        where = ItemFilter(city, category, near, within_km)
        anywhere = anywhere or where.names_a_place
        users = self.user_numbers([user])
        count = min(count, max(len(index.item_ids), LIST_LENGTH))
        top = next(
            recommender.top_lists(users, count, where.matches(self.db, index), anywhere, name)
        )
        ids = index.item_ids.take(top.items).to_pylist()
        listed = self._select("item_id, name, city", f"(FROM items WHERE {PRIMARY})", ids)
        details = {row["item_id"]: row for row in listed}
        advice = self._aspects("user", users[top.rows], top.items, name, self._quotes(ids))
        items = [
            Recommendation(
                rank=place + 1,
                **details[item_id],
                rating=round(float(top.rating[place]), 4),
                p_like=round(float(top.p_like[place]), 4),
                try_aspects=advice[place][0],
                avoid_aspects=advice[place][1],
            )
            for place, item_id in enumerate(ids)
        ]
        notes = self._user_notes(user) + self._list_notes(users, top.items, count, anywhere)
        return Recommendations(str(user), self._knows(user), name, items, notes)

    def advise(self, item: str, user: str | None = None, model: str | None = None) -> ManagerAdvice:
        """For the manager of an item, given by its id or its name."""
        item_id, name = self._find_item(str(item))
        model_name, quotes = self._model(model), self._quotes([item_id])
        standing = self._select(_columns(Standing), "item_standings", [item_id])[0]
        columns = f"verdict, {_columns(AspectScore)}"
        scores = self._select(columns, "item_scorecards", [item_id], "abs(impact) DESC, aspect")

        def listed(rows: list[dict[str, Any]]) -> list[AspectScore]:
            return [_aspect_score(row, item_id, quotes) for row in rows[:_ASPECTS_LISTED]]

        changed = [row for row in scores if row["trend"] in ("improving", "declining")]
        notes = [] if scores else ["Its reviews say too little about any aspect to judge it."]
        return ManagerAdvice(
            item_id=item_id,
            name=name,
            standing=Standing(**standing),
            strengths=listed([row for row in scores if row["verdict"] == "strength"]),
            fix_first=listed([row for row in scores if row["verdict"] == "fix"]),
            changes=listed(changed),
            guest=None if user is None else self._guest(user, item_id, model_name, quotes),
            notes=notes + ([] if user is None else self._user_notes(user)),
        )

    def user_numbers(self, users: Any) -> Integers:
        """Users known only by name are stored under its hash, and may be asked about by either."""
        index, given = self.recommender.index, as_ids(users)
        numbers = index.users(given)
        unknown = np.flatnonzero(numbers == len(index.user_ids))
        names = given.take(unknown).to_pylist()
        numbers[unknown] = index.users([name and user_id_from_name(name) for name in names])
        return numbers

    def _guest(self, user: str, item_id: str, model: ModelName, quotes: Quotes) -> GuestAdvice:
        index = self.recommender.index
        users, items = self.user_numbers([user]), index.items([item_id])
        prediction = self.recommender.model(model).predict(users, items)
        rating, p_like = (round(float(values[0]), 4) for values in prediction)
        offer, watch = self._aspects("manager", users, items, model, quotes)[0]
        return GuestAdvice(str(user), self._knows(user), model, rating, p_like, offer, watch)

    def _aspects(
        self, audience: Audience, users: Integers, items: Integers, model: ModelName, quotes: Quotes
    ) -> list[tuple[list[AspectAdvice], list[AspectAdvice]]]:
        index, profiles = self.recommender.index, self.recommender.models.members.profiles
        chooser = read_chooser(self.db, self.recommender, audience, by_sulm=model == "sulm")
        good, bad = chooser.choose(users, items)

        def described(picks: Picks, row: int, polarity: str) -> list[AspectAdvice]:
            item = int(items[row])
            return [
                AspectAdvice(
                    aspect=index.aspects[aspect],
                    impact=round(float(picks.impact[row, place]), 4),
                    p_positive=round(float(picks.p_positive[row, place]), 4),
                    positive=int(profiles.positive[item, aspect]),
                    negative=int(profiles.negative[item, aspect]),
                    quotes=quotes[index.item_ids[item].as_py(), index.aspects[aspect], polarity],
                )
                for place, aspect in enumerate(picks.aspects[row])
                if aspect >= 0
            ]

        rows = range(len(items))
        return [(described(good, row, "positive"), described(bad, row, "negative")) for row in rows]

    def _model(self, name: str | None) -> ModelName:
        wanted = (name or "default").lower()
        if wanted == "default":
            return self.recommender.default
        for known in MODEL_NAMES:
            if known == wanted:
                return known
        raise UserError(f"There is no model {name!r}; choose default, {', '.join(MODEL_NAMES)}.")

    def _knows(self, user: str) -> bool:
        return bool(self.user_numbers([user])[0] < len(self.recommender.index.user_ids))

    def _user_notes(self, user: str) -> list[str]:
        if self._knows(user):
            return []
        return [f"User {user} has no reviews here, so this is the advice for a newcomer."]

    def _list_notes(
        self, users: Integers, items: Integers, count: int, anywhere: bool
    ) -> list[str]:
        visits = self.recommender.visits
        zones = visits.zone_counts(users).indices
        confined = self.recommender.keep_to_area and not anywhere and len(zones) > 0
        if confined and not np.isin(visits.zones[items], zones).all():
            return [
                "Nothing is left in the areas where this user has reviewed; these lie elsewhere."
            ]
        if len(items) == count:
            return []
        place = " in the areas where this user has reviewed" if confined else ""
        found = f"Only {len(items)}" if len(items) else "None"
        return [f"{found} of the open, reviewed and still unrated items{place} qualify."]

    def _find_item(self, item: str) -> tuple[str, str | None]:
        query = f"SELECT item_id, name FROM items WHERE {PRIMARY} AND "
        for condition in ("item_id = ?", f"{plain('name')} = {plain('?')} ORDER BY item_id"):
            rows = self.db.execute(query + condition, [item]).fetchall()
            if len(rows) == 1:
                return rows[0][0], rows[0][1]
            if rows:
                ids = ", ".join(item_id for item_id, _ in rows[:10])
                raise UserError(f"{len(rows)} items are named {item!r}; give an id, such as {ids}.")
        raise UserError(f"The primary portal has no item with the id or name {item!r}.")

    def _quotes(self, item_ids: list[str]) -> Quotes:
        quotes: Quotes = defaultdict(list)
        columns = "item_id, aspect, polarity, quote AS text, term, portal, review_id"
        for row in self._select(columns, "aspect_quotes", item_ids, "rank"):
            quotes[row.pop("item_id"), row.pop("aspect"), row.pop("polarity")].append(Quote(**row))
        return quotes

    def _select(
        self, columns: str, table: str, item_ids: list[str], order: str = "1"
    ) -> list[dict[str, Any]]:
        marks = ", ".join("?" * len(item_ids)) or "NULL"
        query = f"SELECT {columns} FROM {table} WHERE item_id IN ({marks}) ORDER BY {order}"
        result = self.db.execute(query, item_ids)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def _columns(answer: type[Standing | AspectScore]) -> str:
    return ", ".join(field.name for field in fields(answer) if field.name != "quotes")


def _aspect_score(row: dict[str, Any], item_id: str, quotes: Quotes) -> AspectScore:
    polarity = "positive" if row["impact"] > 0 else "negative"
    values = {name: value for name, value in row.items() if name != "verdict"}
    return AspectScore(**values, quotes=quotes[item_id, row["aspect"], polarity])
