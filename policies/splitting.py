def split(markdown: str) -> list[tuple[list[str], str]]:
    sections: list[tuple[list[str], str]] = []
    headings: list[str] = []
    for block in markdown.replace("\n#", "\n\n#").split("\n\n"):
        if block.startswith("#"):
            title, _, block = block.partition("\n")
            headings = [title.strip("# ")]
        if block.strip():
            sections.append((headings, block.strip()))
    return sections
