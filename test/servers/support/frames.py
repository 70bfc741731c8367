"""`write FOLDER FIXTURES` saves one frame in every way that we read. `read FOLDER` prints the rows of each file there."""
import datetime
import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

TEXTS = [";-) Fine by me", "@united thanks a lot", "=1+1 is all it says", "It fell ap\u200bart at once.", '- a & <b> "c" café',
         " two\nlines, and a space ", "It bro\u200bke too.", "+1 for the lid"]


def write(folder: Path, fixtures: Path) -> None:
    folder.mkdir()
    rows = range(len(TEXTS))
    frame = pd.DataFrame({"id": rows, "text": TEXTS, "label": [row % 2 for row in rows], "score": [row / 4 for row in rows],
                          "is_new": [row % 3 == 0 for row in rows], "zip": [None if row == 2 else f"0{row}a" for row in rows]})
    for packing in ("gz", "bz2", "xz", "zip"):
        frame.to_csv(folder / f"in-{packing}.csv.{packing}", index=False)
    frame.to_csv(folder / "plain.csv", index=False)
    frame.to_csv(folder / "plain.tsv", index=False, sep="\t")
    frame.to_csv(folder / "utf-16.csv", index=False, encoding="utf-16")
    frame.assign(text=frame.text + " 这部电影很好看").to_csv(folder / "gb18030.csv", index=False, encoding="gb18030")
    frame.to_json(folder / "lines.jsonl", orient="records", lines=True)
    for orient in ("records", "columns", "index", "split", "table"):
        frame.to_json(folder / f"{orient}.json", orient=orient)

    frame["day"] = [datetime.datetime(2020, 1, 1 + row, 12) for row in rows]
    frame.to_excel(folder / "shared.xlsx", index=False, engine="xlsxwriter", engine_kwargs={"options": {"strings_to_formulas": False}})
    frame["tags"] = [TEXTS[:row % 3] if row % 3 < 2 else None for row in rows]
    for codec in ("snappy", "zstd", "gzip"):
        frame.to_parquet(folder / f"{codec}.parquet", compression=codec, write_page_checksum=True)
    for codec in ("uncompressed", "lz4", "zstd"):
        frame.to_feather(folder / f"{codec}.feather", compression=codec)
    table = pa.Table.from_pandas(frame)
    with pa.ipc.new_stream(folder / "stream.arrow", table.schema) as stream:
        stream.write_table(table, max_chunksize=3)
    for name in ("packed/views.arrow", "packed/categories.feather", "faults/view.arrow", "faults/smiley.xlsx"):
        shutil.copy(fixtures / name, folder)


def rows_of(path: Path) -> list:
    name, kind = path.name.split(".")[:2]
    if kind in ("arrow", "feather", "parquet"):
        opener = pa.ipc.open_file if path.read_bytes().startswith(b"ARROW1") else pa.ipc.open_stream
        table = pq.read_table(path, page_checksum_verification=True) if kind == "parquet" else opener(path).read_all()
        table.validate(full=True)
        return table.to_pylist()
    if kind == "xlsx":
        frame = pd.read_excel(path)
    elif kind in ("csv", "tsv"):
        frame = pd.read_csv(path, sep="\t" if kind == "tsv" else ",", encoding=name if name in ("utf-16", "gb18030") else None)
    else:
        frame = pd.read_json(path, lines=kind == "jsonl", orient="records" if kind == "jsonl" else name)
    return json.loads(frame.to_json(orient="records", date_format="iso"))


if sys.argv[1] == "write":
    write(Path(sys.argv[2]), Path(sys.argv[3]))
else:
    print(json.dumps({".".join(path.name.split(".")[:2]): rows_of(path) for path in Path(sys.argv[2]).iterdir()}, default=str))
