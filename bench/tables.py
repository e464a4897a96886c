"""Results as the tables of the manual."""

import pandas as pd


def print_table(table: pd.DataFrame) -> None:
    """Prints a Markdown table, with a decimal for numbers below ten."""

    def cell(value: object) -> str:
        if not isinstance(value, float):
            return str(value)
        return "" if pd.isna(value) else f"{value:,.{int(value < 9.95)}f}"

    table = table.reset_index()
    print("| " + " | ".join(table.columns) + " |")
    print("|" + "".join("--:|" if pd.api.types.is_numeric_dtype(kind) else "---|" for kind in table.dtypes))
    for row in table.itertuples(index=False):
        print("| " + " | ".join(map(cell, row)) + " |")
    print(flush=True)
