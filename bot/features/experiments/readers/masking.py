"""Masks the credentials in a table, a cell at a time, since a mask in the text could break its syntax."""

from dataclasses import replace

from agents.text.credentials import MASK, kinds_in, masked
from bot.features.experiments.readers.cells import Table, readings


def masked_table(table: Table) -> tuple[Table, list[str]]:
    """Return the masked table, and the kinds of credential found.

    A column's name, such as `api_key`, can show that its cells are credentials.
    """
    columns: dict[str, set[str]] = {}
    for row in (table.about, *table.rows):
        for column, cell in row.items():
            columns.setdefault(column, set()).update([cell] if isinstance(cell, str) else ())
    kinds, masks = kinds_in("\n".join([table.title, *columns])), {}
    for column, cells in columns.items():
        settings = {cell: f'{column} = "{cell}"' for cell in cells if not readings(cell)}
        if found := kinds_in("\n".join(settings.values())):
            kinds += found
            for cell, setting in settings.items():
                if kinds_in(setting.replace(column, masked(column), 1)):
                    masks[column, cell] = masked(cell) if kinds_in(cell) else MASK
    if not kinds:
        return table, []
    names = {column: masked(column) for column in columns}
    about, *rows = (
        {names[c]: masks.get((c, str(cell)), cell) for c, cell in row.items()}
        for row in (table.about, *table.rows)
    )
    return replace(table, rows=rows, about=about, title=masked(table.title)), kinds
