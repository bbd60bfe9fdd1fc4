"""What a syntax reader may ask about the meaning of records, so as to find and parse them."""

from reviews_dag.standardize.fields import Fields


class Hints:
    """The answers for a table of any content; `Recogniser` gives those for dumps."""

    def understands(self, fields: Fields) -> bool:
        """Whether records with these fields are of a known kind."""
        return False

    def names_for(self, rows: list[list[str]], separator: str) -> tuple[str, ...] | None:
        """Column names, if these rows are of a known kind that has no header."""
        return None

    def is_data(self, row: list[str]) -> bool:
        """Whether the first row of an unknown table is a record, and so not to be shown."""
        return False

    def quotes_are_text(self, fields: Fields) -> bool:
        """Whether a tab-separated file with these fields has no quoting."""
        return False

    def only_fields_read(self, fields: Fields) -> list[str] | None:
        """The few fields worth parsing in such records, or None if all are."""
        return None
