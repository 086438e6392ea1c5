"""Checks that the manual's figures are those of the committed result files."""

from results import RESULT_BLOCK, ROOT, generate_result_pages


def test_pages_show_current_results():
    stale = [p.name for p, text in generate_result_pages().items() if p.read_text() != text]
    assert stale == [], "run `make docs`"


def test_every_marker_starts_a_block():
    for page, text in generate_result_pages().items():
        assert text.count("<!-- results") == len(RESULT_BLOCK.findall(text)), page.relative_to(ROOT)
