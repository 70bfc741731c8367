"""Scans a dataset with RTD-Guard on Apache Spark, by running the command line on each partition.

    spark-submit scan.py rows.parquet results --models models -- --fast

The executors need Node.js and nothing else: they are sent the command line and the models. What follows "--" goes to
"rtd-guard scan". docs/spark.md is the manual.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import sys
import tarfile
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pyspark import Accumulator, AccumulatorParam, SparkFiles
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as F

Record = dict[str, Any]

# Something is flagged, or unchecked. Node.js exits 1 on a crash too, so only the summary proves a success.
FINISHED = {0, 1, 3}
# What the summaries of all partitions have in common, and "rtd-guard import" compares.
PROVENANCE = [
    "version",
    "detector",
    "settings",
    "calibration",
    "victim",
    "discriminator",
    "languageModel",
    "precision",
    "victimPrecision",
]
COLUMNS = "id string, field string, status string, rule string, score double, reason string, record string"


@dataclass(frozen=True)
class Scanner:
    """Runs on the executors."""

    node: str
    archive: str
    flags: list[str]
    provenances: Accumulator[set[str]]

    def __call__(self, rows: Iterable[Row]) -> Iterator[Record]:
        sent: deque[Row] = deque()
        answered = 0
        summary: Record | None = None
        with tempfile.TemporaryFile() as log, ThreadPoolExecutor(1) as pool, self.start(log) as child:
            assert child.stdin and child.stdout
            feeding = pool.submit(feed, rows, child.stdin, sent)
            try:
                for line in child.stdout:
                    record = json.loads(line)
                    if record["type"] == "summary":
                        summary = record
                    elif "row" not in record:
                        raise RuntimeError(f"RTD-Guard cannot read a partition: {record['reason']}")
                    else:
                        if record["row"] > answered:
                            answered, source = answered + 1, sent.popleft()
                        yield located(record, source)
                code = child.wait()
            finally:
                child.kill()
            if feeding.result() == 0:
                return
            if code not in FINISHED or summary is None or "stopped" in summary or sent:
                log.seek(0)
                raise RuntimeError(f"RTD-Guard did not finish (exit code {code}):\n{log.read()[-2000:].decode(errors='replace')}")
        if summary["detector"] is not None:
            self.provenances.add({json.dumps({key: summary.get(key) for key in PROVENANCE})})

    def start(self, log: IO[bytes]) -> subprocess.Popen[bytes]:
        """It runs in the models' folder, so an rtd-guard.json there applies."""
        root = Path(SparkFiles.get(self.archive)).resolve()
        command = [self.node, str(root / "dist" / "cli.js"), "scan", "-", *self.flags]
        env = {**os.environ, "HF_HUB_CACHE": str(root / "models"), "HF_HUB_OFFLINE": "1"}
        return subprocess.Popen(
            command, cwd=root / "models", env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        )


def feed(rows: Iterable[Row], pipe: IO[bytes], sent: deque[Row]) -> int:
    """Gives the number of rows. The pipe's size bounds how many wait in `sent`."""
    count = 0
    try:
        with pipe:
            for row in rows:
                count += 1
                sent.append(row)
                pipe.write(row.line + b"\n")
    except BrokenPipeError:
        pass  # The exit code and the log say why.
    return count


def located(record: Record, source: Row) -> Record:
    """A place in a partition means nothing, so a row is known by its file and id, or failing that by how it starts."""
    for part in [record, *record.get("tokens", []), *record.get("characters", [])]:
        for key in ("row", "line", "column"):
            part.pop(key, None)
    record["file"] = source.file
    if "id" not in record and record["status"] == "unchecked":
        record["source"] = source.line[:500].decode(errors="replace")
    return record


class Union(AccumulatorParam[set[str]]):
    """A task that runs twice adds nothing the second time."""

    def zero(self, value: set[str]) -> set[str]:
        return set()

    def addInPlace(self, value1: set[str], value2: set[str]) -> set[str]:
        return value1 | value2


def read_lines(spark: SparkSession, args: argparse.Namespace) -> DataFrame:
    """JSONL is passed on as bytes, so that long ids keep their digits and a broken row ends as an unchecked one."""
    file = F.input_file_name().alias("file")
    if args.input_format == "jsonl":
        lines = spark.read.text(args.input, lineSep="\n").where(~F.col("value").rlike(r"^[\s\p{Z}\uFEFF]*$"))
        return lines.select(file, F.col("value").cast("binary").alias("line"))
    table = spark.read.parquet(args.input)
    paths = [path for path in [*args.field, args.id_field, args.label_field, args.pair_field] if path and path != "-"]
    names = {path if path in table.columns else path.replace("[", ".").split(".")[0] for path in paths}
    if missing := names - set(table.columns):
        sys.exit(f"error: {args.input} has no column {', '.join(sorted(missing))}. It has {', '.join(table.columns)}.")
    row = F.struct(*(F.col(f"`{name}`") for name in sorted(names)))
    return table.select(file, F.to_json(row, {"ignoreNullFields": "false"}).cast("binary").alias("line"))


def scan_flags(spark: SparkSession, args: argparse.Namespace, extra: list[str]) -> list[str]:
    """Every field is named, since each partition would make its own guess."""
    return [
        *(f"--field={field}" for field in args.field),
        f"--id-field={args.id_field}",
        f"--label-field={args.label_field}",
        *([f"--pair-field={args.pair_field}"] if args.pair_field else []),
        f"--threads={spark.conf.get('spark.task.cpus', '1')}",
        *extra,
        *["--format=jsonl", "--all", "--no-cache"],
    ]


def pack(archive: Path, models: Path) -> None:
    """Weights do not compress. Spark refuses the links of the hub's cache, so each blob goes in its link's place."""

    def unless_blobs(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if PurePosixPath(entry.name).match("models--*/blobs") else entry

    with tarfile.open(archive, "w", dereference=True) as tar:
        tar.add(Path(__file__).resolve().parent.parent / "dist", "dist")
        tar.add(models, "models", filter=unless_blobs)


def as_row(record: Record) -> tuple[object, ...]:
    score = record.get("score")
    gravest = next((signal["rule"] for signal in record.get("signals", [])), None)
    facts = [*(record.get(key) for key in ("id", "field", "status")), gravest]
    line = json.dumps(record, separators=(",", ":"))
    return (*facts, None if score is None else float(score), record.get("reason"), line)


def summarise(spark: SparkSession, args: argparse.Namespace, provenances: set[str]) -> Record:
    """The counts are read back from the output, where each task stands once however often it ran."""
    written = spark.read.schema("status string").format("json" if args.output_format == "jsonl" else "parquet")
    found = dict(written.load(args.output).groupBy("status").count().rdd.map(tuple).collect())
    counts = {status: found.get(status, 0) for status in ("flagged", "clear", "unchecked")}
    known = [json.loads(provenance) for provenance in sorted(provenances)]
    return {"type": "summary", "version": 1, **(known[0] if known else {}), "passages": sum(counts.values()), **counts}


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", help="a JSONL or Parquet file, or a folder of them")
    parser.add_argument("output", help="a folder that does not exist yet")
    parser.add_argument("--models", type=Path, required=True, help='what "HF_HUB_CACHE=FOLDER rtd-guard models pull" filled')
    parser.add_argument("--input-format", choices=["jsonl", "parquet"], help="default: parquet if the name says so")
    parser.add_argument("--output-format", choices=["jsonl", "parquet"], default="parquet")
    parser.add_argument("--field", action="append", help="default: text; can be repeated")
    parser.add_argument("--id-field", default="id")
    parser.add_argument("--label-field", default="-")
    parser.add_argument("--pair-field")
    parser.add_argument("--rows-per-task", type=int, default=20_000, help="the most work that a failure costs")
    parser.add_argument("--node", default="node", help="Node.js 20 or later, on the executors")
    own, extra = sys.argv[1:], list[str]()
    if "--" in own:
        own, extra = own[: own.index("--")], own[own.index("--") + 1 :]
    args = parser.parse_args(own)
    if not args.models.is_dir():
        parser.error(f"--models: {args.models} is not a folder")
    if args.rows_per_task < 1:
        parser.error("--rows-per-task must be 1 or more")
    args.field = args.field or ["text"]
    args.input_format = args.input_format or ("parquet" if args.input.rstrip("/").endswith((".parquet", ".pq")) else "jsonl")
    return args, extra


def main() -> None:
    args, extra = parse_arguments()
    spark = SparkSession.builder.appName("rtd-guard").getOrCreate()
    lines = read_lines(spark, args)
    rows = lines.count()
    if rows == 0:
        sys.exit(f"error: {args.input} has no rows.")
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "rtd-guard.tar")
        pack(archive, args.models)
        spark.sparkContext.addArchive(str(archive))
        provenances = spark.sparkContext.accumulator(set[str](), Union())
        scanner = Scanner(args.node, archive.name, scan_flags(spark, args, extra), provenances)
        records = lines.repartition(math.ceil(rows / args.rows_per_task)).rdd.mapPartitions(scanner)
        results = spark.createDataFrame(records.map(as_row), COLUMNS)
        # Spark commits one attempt of each task, and nothing of a job that fails.
        if args.output_format == "jsonl":
            results.select("record").write.text(args.output)
        else:
            results.write.parquet(args.output)
        summary = summarise(spark, args, provenances.value)
        line = json.dumps(summary)
        spark.createDataFrame([(line,)], "record string").coalesce(1).write.text(f"{args.output}/_summary")
    if summary.get("calibration") == "stale":
        print("warning: The calibration is stale on the executors, so the default threshold applied.", file=sys.stderr)
    print(line)


if __name__ == "__main__":
    main()
