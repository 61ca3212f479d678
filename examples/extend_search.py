"""Give the search a proposer and a reader of your own."""

from collections.abc import Iterator, Sequence

from textattack_relitc import Candidate, EditRequest, Proposer, Reader, explain

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


class Glossary(Proposer):
    """Offers the opposites that your field uses."""

    def propose(self, request: EditRequest) -> Iterator[str]:
        for old, new in {"late": "on time", "out of stock": "in stock"}.items():
            yield request.text.replace(old, new)


class AboutTime(Reader):
    """Keeps an edit on the subject of punctuality."""

    estimates_convincing = False

    def read(self, request: EditRequest, candidates: Sequence[Candidate]) -> list[float]:
        return [1.0 if "on time" in candidate.text else 0.1 for candidate in candidates]


[record] = explain(MODEL, "The delivery was late.", proposers=[Glossary()], readers=[AboutTime()])
print(record.edited, record.metrics["convincing"])
