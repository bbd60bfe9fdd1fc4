"""Where a market's edits folder keeps the user's vocabulary and labels."""

from itertools import chain, count
from pathlib import Path

from reviews_dag.errors import UserError
from reviews_dag.storage.atomic import atomic_path

VOCABULARY_FILE = "vocabulary.csv"
SENTENCE_LABELS = "sentence_labels"
ASPECT_LABELS = "aspect_labels"
ENCODER_FILE = "encoder.txt"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"


def vocabulary_file(edits: Path) -> Path | None:
    """vocabulary.csv, or the same saved as another kind of table."""
    files = [file for file in _user_files(edits) if file.stem.lower() == Path(VOCABULARY_FILE).stem]
    if len(files) > 1:
        raise UserError(f"{edits} holds both {files[0].name} and {files[1].name}. Keep one.")
    return files[0] if files else None


def sentence_label_files(edits: Path) -> list[Path]:
    return _user_files(edits / SENTENCE_LABELS)


def aspect_label_files(edits: Path) -> list[Path]:
    return _user_files(edits / ASPECT_LABELS)


def chosen_encoder(edits: Path) -> str:
    """The Hugging Face name or the folder of the encoder to fine-tune."""
    file = edits / ENCODER_FILE
    try:
        return (file.exists() and file.read_text(encoding="utf-8-sig").strip()) or DEFAULT_ENCODER
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def wants_adaptation(option: bool | None, edits: Path) -> bool:
    return (edits / SENTENCE_LABELS).is_dir() if option is None else option


def add_copy(source: Path, folder: Path) -> Path:
    """Copy a file of labels into the edits, beside and never over what is there."""
    content = source.read_bytes()
    for file in _user_files(folder):
        if file.read_bytes() == content:
            return file
    target = unused_name(folder / source.name.lstrip(".~"))
    with atomic_path(target) as draft:
        draft.write_bytes(content)
    return target


def unused_name(wanted: Path) -> Path:
    numbered = (wanted.with_name(f"{number}-{wanted.name}") for number in count(2))
    return next(path for path in chain([wanted], numbered) if not path.exists())


def _user_files(folder: Path) -> list[Path]:
    """Without the lock and backup files that editors leave beside an open document."""
    return sorted(
        file
        for file in folder.glob("*")
        if file.is_file()
        and not file.name.startswith((".", "~"))
        and not file.name.endswith(("~", ".bak"))
    )
