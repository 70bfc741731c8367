#!/usr/bin/env python3
"""Writes a JSONL file again as Parquet and as a workbook, with the libraries' defaults. Needs pyarrow and xlsxwriter."""
import sys
from pathlib import Path

import pyarrow.json
import pyarrow.parquet
import xlsxwriter

source = Path(sys.argv[1])
table = pyarrow.json.read_json(source)
pyarrow.parquet.write_table(table, source.with_suffix(".parquet"))
with xlsxwriter.Workbook(source.with_suffix(".xlsx")) as workbook:
    sheet = workbook.add_worksheet()
    for column, name in enumerate(table.column_names):
        sheet.write_column(0, column, [name, *table[name].to_pylist()])
