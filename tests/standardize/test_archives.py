import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reviews_dag.errors import UserError
from reviews_dag.standardize import limits

CSV = b"user_id,item_id,rating\n" + b"".join(b"u%d,%d,4\n" % (n, n**3) for n in range(500))
YELP = {"review_id": "r", "user_id": "u", "business_id": "b", "stars": 4, "text": "", "date": ""}
ITEM = {"id": "b", "name": "Inn"}


def tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


PACKED = {
    "gzip": (gzip.compress(CSV), "dump"),
    "bzip2": (bz2.compress(CSV), "dump"),
    "xz": (lzma.compress(CSV), "dump"),
    "zstd": (pa.compress(CSV, "zstd", asbytes=True), "dump"),
    "zip from a Mac": (zipped({"a/r": CSV, "__MACOSX/a/._r": b"x,y"}), "dump/a/r"),
    "zip in a tar": (tar({"./z": zipped({"r": CSV})}), "dump/z/r"),
    "tar in a tar": (
        zipped({"y": gzip.compress(tar({"data": tar({"terms": b"%PDF-1", "r": CSV})}))}),
        "dump/y/data/r",
    ),
}


@pytest.mark.parametrize(("content", "file"), PACKED.values(), ids=PACKED)
def test_archives_are_known_by_content(read, content, file):
    assert [review["file"] for review in read(content).reviews] == [file] * 500


@pytest.mark.parametrize("pack", [tar, zipped])
def test_no_member_becomes_a_file(read, tmp_path, pack):
    target = tmp_path / "outside.csv"
    shard = read(pack({str(target): CSV, f"../../../../..{target}": zipped({"r": CSV})}))
    assert len(shard.reviews) == 1000
    assert not list(tmp_path.iterdir())


def test_a_cut_off_gzip_loads_what_it_has_and_says_so(read):
    shard = read(gzip.compress(CSV)[:-900])
    assert 200 < len(shard.reviews) < 500
    assert "ends early" in shard.files[0].note


@pytest.mark.parametrize(
    "content",
    [
        zipped({"r": CSV})[:-40],
        gzip.compress(tar({"r": CSV}))[:-900],
        tar({"r": CSV})[:2000],
        gzip.compress(CSV)[:-8] + bytes(8),
        b"PAR1\x15abc",
    ],
)
def test_a_damaged_file_is_refused(read, content):
    with pytest.raises(UserError, match="damaged"):
        read(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"r": data})])
def test_expansion_is_limited(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE_BYTES", 0)
    with pytest.raises(UserError, match="expands past the limit"):
        read(pack(CSV + b"\n" * 2**21))


LONG_TEXT = "a" * 2**16
REPEATED = pa.DictionaryArray.from_arrays([0] * 10_000, [LONG_TEXT])


@pytest.mark.parametrize(
    ("column", "options"),
    [
        (REPEATED, {}),
        (REPEATED, {"store_schema": False}),
        (pa.ListArray.from_arrays([0, 0, 10_000], REPEATED), {"store_schema": False}),
        (pa.array([LONG_TEXT] * 100), {"use_dictionary": False}),
        (pa.nulls(2**20), {}),
    ],
    ids=["categories", "dictionary", "in a list", "compressed", "rows"],
)
def test_the_expansion_of_parquet_is_limited(read, monkeypatch, column, options):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE_BYTES", 0)
    ones = pa.repeat(1, len(column))
    table, file = pa.table({"item_id": ones, "rating": ones, "text": column}), io.BytesIO()
    pq.write_table(table, file, compression="zstd", max_rows_per_page=2**20, **options)
    with pytest.raises(UserError, match="expands past the limit"):
        read(file.getvalue())


def test_nesting_of_archives_is_limited(read):
    content = CSV
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        content = gzip.compress(content)
    with pytest.raises(UserError, match="nest past the limit"):
        read(content)


def test_the_number_of_members_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 2)
    with pytest.raises(UserError, match="limit of 2 members"):
        read(tar(dict.fromkeys("abc", CSV)))


@pytest.mark.parametrize("start", [CSV, b'[{"text": "', json.dumps(YELP).encode() + b'\n{"a": "'])
def test_the_size_of_a_record_is_limited(read, monkeypatch, start):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2**20)
    with pytest.raises(UserError, match="larger than the limit"):
        read(start + b"a" * 2**23)


@pytest.mark.parametrize(
    ("record", "depth"), [(ITEM, limits.RECORD_DEPTH + 1), (ITEM, 100_000), (YELP, 100_000)]
)
def test_the_depth_of_a_record_is_limited(read, record, depth):
    line = json.dumps(record)
    deep = line[:-1] + ', "x": ' + "[" * depth + "1" + "]" * depth + "}"
    (reject,) = read("\n".join([*[line] * 300, deep])).rejects
    assert (reject["line"], reject["reason"]) == (301, limits.RECORD_TOO_DEEP)
