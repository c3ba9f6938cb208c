"""How a result shows in a notebook."""

from html import escape
from typing import TYPE_CHECKING, Any

from cypher.output.progress import inert

if TYPE_CHECKING:
    import pandas as pd

ROWS_SHOWN = 10


class Tabular:
    """A result that shows as its summary and the first rows of its table."""

    def summary(self) -> list[str]:
        """The summary's paragraphs. The first is the main answer."""
        raise NotImplementedError

    def table_rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.table_rows())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(inert("\n".join(self.summary())))

    def _repr_html_(self) -> str:
        """All text is escaped. The CSS classes stop a notebook from reading posts' dollar signs as mathematics."""
        table, (answer, *more) = self.to_frame(), self.summary()
        html = f"<p><b>{escape(answer)}</b></p>" + "".join(f"<p>{escape(each)}</p>" for each in more)
        if len(table):
            html += table.head(ROWS_SHOWN).to_html(index=False, na_rep="")
        if len(table) > ROWS_SHOWN:
            html += f"<p>These are the first {ROWS_SHOWN} of {len(table):,} rows. <code>to_frame()</code> has all.</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
