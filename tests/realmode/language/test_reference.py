import pytest

from realmode.language.reference import search


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("div", "DIV"),
        ("multiply unsigned", "MUL"),
        ("21h 9", "INT 21h, 09h: Write a string"),
        ("int 0x21 ah=4Ch", "INT 21h, 4Ch: End the program"),
        ("int 10h", "INT 10h: Video services"),
        (".model", ".MODEL"),
        ("ascii", "ASCII table"),
        ("scan codes", "Scan codes"),
        ("<<", None),
        ("quaternion", None),
    ],
)
def test_the_likeliest_topic_comes_first(query, first):
    assert next((topic.title for topic in search(query)), None) == first


@pytest.mark.parametrize(
    ("query", "row"),
    [  # The keys' codes are from IBM's Technical Reference for the AT.
        ("$", "| $ | 36 | 24h |  |"),
        ("ascii 0Dh", "| ♪ | 13 | 0Dh | carriage return (CR), Enter |"),
        ("ascii 219", "| █ | 219 | DBh |  |"),
        ("scan left 4b", "| Left | E0 4B | 4B00 | 4B00 | 7300 |  |"),
        ("scan f10", "| F10 | 44 | 4400 | 5D00 | 6700 | 7100 |"),
        ("q", "| Q | 10 | 1071 | 1051 | 1011 | 1000 |"),
    ],
)
def test_a_table_gives_the_rows_that_were_asked_for(query, row):
    rows = [line for topic in search(query) for line in topic.markdown.splitlines() if "| " in line]
    assert row in rows
    assert len(rows) < 10
