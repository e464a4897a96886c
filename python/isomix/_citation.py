"""How to cite isomix."""

from . import _core


def citation(*, bibtex: bool = False) -> str:
    """This release as an entry in a list of references, or for BibTeX."""
    return _core.citation(bibtex)
