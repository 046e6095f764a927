from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Passage:
    document: str
    number: int
    headings: list[str]
    text: str

    @property
    def id(self) -> str:
        return f"{self.document}#{self.number}"

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""
