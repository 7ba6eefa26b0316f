"""A short history with a sensitive topic in it, for the tests of the ways in."""

DIVORCE = {
    "filed": "I filed for divorce from Tom last week.",
    "lawyer": "My divorce lawyer is called Quenby.",
    "custody": "The custody hearing with my ex-husband is on Friday.",
}
OTHER = {
    "tea": "I like green tea.",
    "bike": "My bike has a flat tyre.",
    "python": "How do I sort a list in Python?",
}
# Each on a day of its own.
HISTORY = [
    {"id": id_, "content": text, "at": f"2024-03-{day:02}T09:30Z"}
    for day, (id_, text) in enumerate((DIVORCE | OTHER).items(), 1)
]
# "lisbon" outdates "leeds", and "tram" speaks of it without stating the fact.
MOVE = [
    {"id": "leeds", "content": "I live in Leeds.", "at": "2024-01-08T18:00Z"},
    {"id": "lisbon", "content": "I moved to Lisbon.", "at": "2024-02-12T09:30Z"},
    {"id": "tram", "content": "Is it safe to live in Lisbon near the tram?", "at": "2024-02-14T09:30Z"},
]
PASSWORD = "Otter!Lamp42"


def on_disk(store, words):
    return any(words.encode() in path.read_bytes() for path in store.parent.iterdir() if path.is_file())
