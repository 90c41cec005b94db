"""Where the repository and the sample documents are."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCUMENTS = ROOT / "tests/fixtures/documents"
