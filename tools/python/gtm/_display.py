"""Results that show themselves at a prompt and in Jupyter."""

import base64
import html
from pathlib import Path

from gtm._errors import Error
from gtm._sources import FilePath


def preformatted(text: str) -> str:
    """MathJax leaves `pre` alone, so even a `$` stays text."""
    return f"<pre>{html.escape(text)}</pre>"


def picture(svg: str, description: str) -> str:
    data = base64.b64encode(svg.encode()).decode()
    return (
        f'<img alt="{html.escape(description)}" style="background: white" '
        f'src="data:image/svg+xml;base64,{data}">'
    )


class Text(str):
    """A string that shows as it would print."""

    def __repr__(self) -> str:
        return str(self)

    def save(self, path: FilePath, *, force: bool = False) -> None:
        # A pipe or a device exists, but has no contents to lose.
        is_stream = Path(path).is_fifo() or Path(path).is_char_device()
        try:
            with Path(path).open("w" if force or is_stream else "x", encoding="utf-8") as file:
                file.write(self)
        except FileExistsError:
            raise Error(
                f"{path}: error: this file exists\n  help: force=True replaces it"
            ) from None


class Page(Text):
    """Text with a page of HTML, which Jupyter shows in its place."""

    html: str

    def __new__(cls, text: str, html: str = "") -> "Page":
        page = super().__new__(cls, text)
        page.html = html or text
        return page

    def __repr__(self) -> str:
        return f"<a page of {len(self):,} characters>" if self == self.html else str(self)

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's styles and script away from the notebook.
        return (
            f'<iframe sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 40em; border: 0; background: white"></iframe>'
        )
