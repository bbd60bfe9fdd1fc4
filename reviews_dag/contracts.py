"""What a step promises about each output. Checks, schemas and docs all come from here."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Column:
    """A column with its DuckDB type. Floating-point values must be finite."""

    name: str
    type: str
    description: str
    nullable: bool = False
    between: tuple[float | None, float | None] | None = None
    one_of: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Reference:
    """Non-null values of `columns` occur in `table`, an input or output of the same step."""

    columns: tuple[str, ...]
    table: str
    target_columns: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Rule:
    """A blocking check in SQL over the step's inputs and outputs: `offenders` gives no rows."""

    name: str
    description: str
    offenders: str


@dataclass(frozen=True)
class Check:
    """A check that the step decides itself, with `Build.verdict`.

    A step that gives no verdict had nothing to check, and the result says so.
    """

    name: str
    description: str
    blocking: bool = True


@dataclass(frozen=True)
class Table:
    """A table's contract. Start the description with "One row per ..."."""

    name: str
    description: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    rules: tuple[Rule, ...] = ()
    checks: tuple[Check, ...] = ()
    part_of: str | None = None

    def part(
        self,
        name: str,
        description: str,
        rules: tuple[Rule, ...] = (),
        checks: tuple[Check, ...] = (),
    ) -> "Table":
        """Another step's share of this table; readers see the union under this table's name."""
        return replace(
            self, name=name, description=description, rules=rules, checks=checks, part_of=self.name
        )


@dataclass(frozen=True)
class Folder:
    """An output made of files, such as a model. Unless it is empty it holds all of `files`."""

    name: str
    description: str
    files: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()


Output = Table | Folder
