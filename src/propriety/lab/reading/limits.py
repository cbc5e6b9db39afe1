"""The most that is read."""

MOST = {
    "bytes": 20 * 10**9,
    "rows": 50_000_000,
    "columns": 20_000,
    "characters in one row": 10_000_000,
    "different values": 1_000,  # of a segment or an outcome
    "bytes of JSON": 100 * 10**6,  # in a map or beliefs
}
TITLE_ROWS = 100  # how far down the header may be
BATCH = 2**21  # characters or cells at a time, so that columns which are only copied never fill the memory


def require(subject: str, what: str, count: int, remedy: str = "Split it, or keep only what is needed.") -> None:
    """Refuse what is past a limit."""
    if count > MOST[what]:
        raise ValueError(f"{subject} has over {MOST[what]:,} {what}, which is the limit. {remedy}")
